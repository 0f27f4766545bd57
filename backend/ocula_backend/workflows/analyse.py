"""The analysis lane: run the cascade on a case, and make previews. Only workers import this."""

from collections.abc import Mapping, Sequence
from functools import partial

from sqlalchemy.orm import Session

from ocula_backend.core.database import new_id
from ocula_backend.core.jobs import Commit, Handler, Job
from ocula_backend.core.site import Site
from ocula_backend.screenings.cases import ANALYSE, PREVIEW
from ocula_backend.screenings.tables import Analysis, Case, Photograph, Screening
from ocula_backend.workflows.state import refresh
from ocula_models.runtime.cascade import Cascade, Examined, Source, not_analysed
from ocula_models.runtime.results import Assessment

FAILED = "The analysis failed."


class AnalysisLane:
    def __init__(self, site: Site, cascades: Mapping[str, Cascade]) -> None:
        self._site, self._cascades = site, cascades
        self.handlers = {
            ANALYSE: Handler(run=self._analyse, give_up=partial(self._analyse, failed=True)),
            PREVIEW: Handler(run=self._preview, give_up=lambda job: partial(_store, job.subject, {}, None)),
        }

    def _analyse(self, job: Job, *, failed: bool = False) -> Commit:
        with self._site.db.read() as session:
            case = session.get_one(Case, job.subject)
            screening = session.get_one(Screening, case.screening_id)
        if not job.key.endswith(f":{case.revision}") or case not in screening.imaged:
            return partial(_store, screening.id, {}, None)  # a later revision has a job of its own
        cascade = self._cascades[screening.program]
        photographs = [each for each in screening.photographs_of(case.eye) if each.media_type]
        if failed:
            examined = [not_analysed(each.name, FAILED) for each in photographs]
            assessment = Assessment(status="failed", images=[each.result for each in examined])
        else:
            examined = cascade.examine(self._sources(photographs), previews=True)
            assessment = cascade.assess(examined)
        analysis = Analysis(
            id=new_id(),
            case_id=case.id,
            revision=case.revision,
            bundle=cascade.bundle.id,
            result=assessment.model_dump(mode="json"),
            photographs={},
        )
        files = _previews(photographs, examined)
        heat_maps = cascade.heat_maps(examined, assessment)
        for position, (photograph, seen, heat_map) in enumerate(
            zip(photographs, examined, heat_maps, strict=True)
        ):
            key = None
            if heat_map:
                key = f"{photograph.preview_key.removesuffix('.jpg')}-{analysis.id}.png"
                files[key] = heat_map
            analysis.photographs[photograph.id] = {
                "position": position,
                "heat_map": key,
                "square": seen.square,
            }
        self._site.storage.put(files)
        return partial(_store, screening.id, _by_id(photographs, examined), analysis)

    def _preview(self, job: Job) -> Commit:
        """A person must see a photograph in order to give it an eye."""
        with self._site.db.read() as session:
            screening = session.get_one(Screening, job.subject)
        examined = self._cascades[screening.program].examine(
            self._sources(screening.unassigned), previews=True
        )
        self._site.storage.put(_previews(screening.unassigned, examined))
        return partial(_store, screening.id, _by_id(screening.unassigned, examined), None)

    def _sources(self, photographs: Sequence[Photograph]) -> list[Source]:
        return [
            Source(
                each.name,
                partial(self._site.storage.open, each.original_key),
                decode_only=each.eye is None,
                drawn=each.drawn,
            )
            for each in photographs
        ]


def _by_id(photographs: Sequence[Photograph], examined: Sequence[Examined]) -> dict[str, Examined]:
    return {photograph.id: seen for photograph, seen in zip(photographs, examined, strict=True)}


def _previews(photographs: Sequence[Photograph], examined: Sequence[Examined]) -> dict[str, bytes]:
    return {
        each.preview_key: seen.preview
        for each, seen in zip(photographs, examined, strict=True)
        if seen.preview
    }


def _store(
    screening_id: str, examined: Mapping[str, Examined], analysis: Analysis | None, session: Session
) -> None:
    screening = session.get_one(Screening, screening_id, with_for_update={"of": Screening})
    for photograph in screening.photographs:
        if seen := examined.get(photograph.id):
            if seen.size:
                photograph.width, photograph.height = seen.size
            if seen.unreadable:
                photograph.problem = seen.result.problem
    for case in screening.cases:
        if analysis and (case.id, case.revision) == (analysis.case_id, analysis.revision):
            case.analyses.append(analysis)
    refresh(session, screening)
