"""The analysis lane: run the cascade on a case, and make previews. Only workers import this."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial

from sqlalchemy.orm import Session

from ocula_backend.core.database import new_id
from ocula_backend.core.jobs import Commit, Handler, Job
from ocula_backend.core.site import Site
from ocula_backend.screenings.cases import ANALYSE, PREVIEW
from ocula_backend.screenings.staging import DISCARD, discarding
from ocula_backend.screenings.tables import Analysis, Case, Photograph, Screening
from ocula_backend.workflows.state import refresh
from ocula_models.imaging.field import Circle
from ocula_models.runtime.cascade import Examined, Source, not_analysed, only_preview
from ocula_models.runtime.results import Assessment
from ocula_models.runtime.shelf import Shelf

FAILED = "The analysis failed."
NO_MODEL = "The model of this program could not be loaded. The worker's log says why."


class AnalysisLane:
    def __init__(self, site: Site, shelf: Shelf) -> None:
        self._site, self._shelf = site, shelf
        self.handlers = {
            ANALYSE: Handler(run=self._analyse, give_up=partial(self._analyse, failed=True)),
            PREVIEW: Handler(run=self._preview, give_up=lambda job: partial(_store, job.subject, {}, None)),
            DISCARD: discarding(site),
        }

    def _analyse(self, job: Job, *, failed: bool = False) -> Commit:
        with self._site.db.read() as session:
            case = session.get_one(Case, job.subject)
            screening = session.get_one(Screening, case.screening_id)
        if not job.key.endswith(f":{case.revision}") or case not in screening.imaged:
            return partial(_store, screening.id, {}, None)  # a later revision has a job of its own
        cascade = None if failed else self._shelf.get(screening.program)
        photographs = [each for each in screening.photographs_of(case.eye) if each.media_type]
        if cascade:
            examined = cascade.examine(self._sources(photographs), previews=True)
            assessment = cascade.assess(examined)
        else:
            # After crashes nothing is decoded, since that may be what crashed.
            examined = (
                [not_analysed(each.name, FAILED) for each in photographs]
                if failed
                else self._only_previews(photographs, NO_MODEL)
            )
            assessment = Assessment(status="failed", images=[each.result for each in examined])
        analysis = Analysis(
            id=new_id(),
            case_id=case.id,
            revision=case.revision,
            bundle=cascade.bundle.id if cascade else f"{screening.program}-none",
            result=assessment.model_dump(mode="json"),
            photographs={},
        )
        files = _previews(photographs, examined)
        heat_maps = cascade.heat_maps(examined, assessment) if cascade else [None] * len(examined)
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
                "region": asdict(seen.region) if seen.region else None,
            }
        self._site.storage.put(files)
        return partial(_store, screening.id, _by_id(photographs, examined), analysis)

    def _preview(self, job: Job) -> Commit:
        """A person must see a photograph in order to give it an eye."""
        with self._site.db.read() as session:
            screening = session.get_one(Screening, job.subject)
        waiting = [each for each in screening.unassigned if not each.width]
        examined = self._only_previews(waiting)
        self._site.storage.put(_previews(waiting, examined))
        return partial(_store, screening.id, _by_id(waiting, examined), None)

    def _only_previews(self, photographs: Sequence[Photograph], problem: str | None = None) -> list[Examined]:
        limits = self._site.settings.file_limits
        return [only_preview(source, limits, problem) for source in self._sources(photographs)]

    def _sources(self, photographs: Sequence[Photograph]) -> list[Source]:
        return [
            Source(
                each.name,
                partial(self._site.storage.open, each.original_key),
                each.frame,
                drawn=each.drawn,
                region=Circle(**each.region) if each.region else None,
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
