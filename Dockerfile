FROM python:3.11-slim AS build
RUN python -m venv /opt/ocula
COPY . /source
RUN /opt/ocula/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
RUN useradd --system --uid 10001 --create-home ocula && install -d -o ocula -m 700 /data
COPY --from=build /opt/ocula /opt/ocula
ENV PATH=/opt/ocula/bin:$PATH OCULA_DATA_DIR=/data PYTHONUNBUFFERED=1
USER ocula
# Downloads the backbones and exports the shipped models now: a worker in the compose file has no network.
RUN python -c "from ocula_models.programs import PROGRAMS; from ocula_models.runtime.cascade import load_cascade; [load_cascade(each) for each in PROGRAMS.values()]"
EXPOSE 8000
ENTRYPOINT ["ocula"]
CMD ["serve", "--host", "0.0.0.0"]
