"""Finds the baselines of changes that were made elsewhere.

The start is the commit that the target records, or else the team's `.cat/`, or else the target's first commit. Each
later commit of the target is then followed, and has to answer each change of the source.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from cat_lsp.bitext.decisions import Decision, Ruling, applied
from cat_lsp.bitext.links import Baseline, Basis, Link, Side, Texts
from cat_lsp.bitext.pair import Pair, in_order
from cat_lsp.bitext.track import tracker
from cat_lsp.formats.document import Document
from cat_lsp.formats.format import MessageFormat
from cat_lsp.formats.prose.source_commit import Stamp, stamp_of
from cat_lsp.project.baselines import team_store
from cat_lsp.project.baselines.renames import Abandoned
from cat_lsp.project.baselines.team_store import Shared
from cat_lsp.project.git_history import former_sources, replay
from cat_lsp.project.git_history.commits import Step, Versions, in_sequence, plain
from cat_lsp.project.git_history.git import GitError, Repository
from cat_lsp.project.git_history.replay import Rivals
from cat_lsp.project.pairing.partners import Pairing
from cat_lsp.project.settings import Settings
from cat_lsp.text.words import similarity

_MOST_PO_VERSIONS = 20  # in which the source of a fuzzy entry is looked for
_ALIKE = 0.5  # two sources of one translation that are less alike were only aligned differently
_DEEPEN = "Fetch the whole history (git fetch --unshallow), or commit baselines with cat-lsp init."


@dataclass(frozen=True)
class History:
    """Holds what a pair's project knows about it."""

    pairing: Pairing
    steps: tuple[Texts, ...]  # the oldest first, and the present last
    shared: Shared | None = None
    from_shared: bool = False  # the steps follow on from those baselines
    vouched: bool = False  # somebody said that the start was in step
    is_known: bool = False  # there is more than the present
    commit: str | None = None  # to record once the pair is in step; it holds the present source
    problems: tuple[str, ...] = ()
    former: Mapping[str, str] = field(default_factory=dict)  # the sources that a PO file's fuzzy targets had
    rivals: Mapping[Texts, Rivals] = field(default_factory=dict)  # by step

    def through(self, steps: Sequence[Step]) -> "History":
        """Gives the history with these steps, of which the newest comes first."""
        steps = in_sequence(steps)
        return replace(self, steps=tuple(x.texts for x in steps), rivals={x.texts: x.rivals for x in steps})

    @property
    def may_have_drifted(self) -> bool:
        has_rivals = any(rivals.older for rivals in self.rivals.values())
        return self.pairing.is_one_file or self.from_shared or len(self.steps) > 1 or has_rivals

    @property
    def dismissals(self) -> tuple[Decision, ...]:
        """Gives the findings that the team has dismissed."""
        return self.shared.dismissals if self.shared else ()

    def pair(self, own: Sequence[Link] = (), decisions: Sequence[Decision] = (), like: Pair | None = None) -> Pair:
        """Gives the present texts, with the baselines that the project and the user's `own` last snapshot give them.

        The blocks that they have in common with `like` are neither parsed nor held a second time.
        """
        documents = self.pairing.documents(self.steps[0], like.documents if like else ())
        own = [_in_languages_of(documents, link) for link in own]
        if self.pairing.rules.is_own_baseline:
            pair = former_sources.recalled(tracker.align_initial(documents), lambda text: [self.former.get(text, "")])
            return applied(self._with_own(pair, own), [*(self.shared.decisions if self.shared else ()), *decisions])
        if own and not self.is_known:
            return applied(tracker.reopened(self._detached(own), documents), decisions)
        linked = [decision for decision in decisions if decision.ruling is Ruling.LINKED]
        if self.shared and self.from_shared:
            pair = tracker.resumed(self._detached(self.shared.links_for(documents)), documents)
        else:
            pair = applied(replay.first(documents, self.rivals.get(self.steps[0], Rivals())), linked)
        later = self.steps[1:]
        if not later and pair.documents[Side.SOURCE].text != self.steps[0][Side.SOURCE]:
            later = self.steps
        pair = replay.followed(pair, later, self.rivals)
        if not self.from_shared:
            pair = replay.settled(pair)
        team = self.shared.decisions if self.shared else []
        if self.from_shared:  # they are in the pair, but the user's own snapshot may know less
            team = [decision for decision in team if decision.ruling is Ruling.IN_STEP and own]
        return applied(self._with_own(pair, own), [*team, *decisions])

    def _detached(self, links: Sequence[Link]) -> Pair:
        return Pair(self.pairing.documents(("", "")), tuple(links))

    def _with_typed_links(self, pair: Pair, own: Sequence[Link]) -> Pair:
        """History only aligns what the editor followed key by key, and may do so differently."""
        known = {link.texts for link in pair.links}
        typed = {link.texts for link in own if link.texts not in known and _was_typed(link)}
        if not typed:
            return pair
        seen = tracker.reopened(self._detached(own), pair.documents)
        differing = [link for link in seen.links if link.texts not in known]
        if not any(link.texts in typed for link in differing):
            return pair
        same_in_both = {link.texts for link in seen.links}
        links = [*(link for link in pair.links if link.texts in same_in_both), *differing]
        covers_all = Counter(x.texts for x in links if any(x.texts)) == Counter(
            x.texts for x in seen.links if any(x.texts)
        )
        return Pair(pair.documents, in_order(links, pair.documents)) if covers_all else pair

    def _with_own(self, pair: Pair, own: Sequence[Link]) -> Pair:
        """What the user saw happen to a text counts for more than what a first sight assumed."""
        pair = self._with_typed_links(pair, own)
        seen = {link.texts: link for link in own if any(link.texts)}
        present = {link.texts[0] for link in pair.links}
        first_seen = (link.baseline for link in own if not self.vouched and not link.baseline.is_witnessed)
        outdated = {x.texts[1]: x for x in first_seen if all(x.texts) and x.texts[0] not in present}
        changed = {}
        for link in pair.links:
            if (mine := seen.pop(link.texts, None)) is None:
                # The translation was committed or rebased after its source had changed.
                old = outdated.get(link.texts[1]) if link.recorded == Baseline(link.texts) else None
                if old and similarity(old.texts[0], link.texts[0]) >= _ALIKE:
                    changed[link] = replace(link, recorded=old, unrepaired=link.texts[1])
                continue
            unchanged = link.texts == link.baseline.texts
            if mine.texts == mine.baseline.texts:
                better = mine.baseline.is_witnessed
            else:
                assumed = not self.vouched and not link.baseline.is_witnessed
                better = unchanged and (assumed or mine.state in replay.TARGETS_OWN)
                # Versions in git show only what several saves added up to.
                inferred = unchanged and link.baseline.earlier is not None and not link.baseline.meant
                better |= inferred and mine.baseline.is_witnessed and not mine.changed(Side.TARGET)
                better |= former_sources.is_unknown(link) and all(mine.baseline.texts)
            layout = link if self.vouched or link.moved or link.shapes else mine
            kept = replace(mine, segments=link.segments, parts=()) if better else replace(link, id=mine.id)
            changed[link] = replace(kept, moved=layout.moved, shapes=layout.shapes)
        return pair.with_links(changed)


def _in_languages_of(documents: tuple[Document, Document], link: Link) -> Link:
    """A stored link has no languages, and needs them to tell whether its target answers its source's change."""
    if link.recorded.texts == link.texts:
        return link
    return replace(link, languages=(documents[0].language, documents[1].language))


def _was_typed(link: Link) -> bool:
    """Whether its target was written in the place of another text, or as a first translation."""
    return link.baseline.basis is Basis.WRITTEN or link.baseline.repaired == (Side.TARGET, "")


def stamp_in(text: str, settings: Settings) -> Stamp | None:
    return stamp_of(text, settings.commit_key, settings.drift_key)


def files_of(pairing: Pairing, settings: Settings) -> list[Path]:
    """Lists the files whose history `past_of` needs."""
    return [*pairing.paths, *filter(None, [team_store.location(settings.root, pairing.paths[1])])]


def past_of(
    pairing: Pairing, settings: Settings, texts: Texts, repository: Repository | None, others: Abandoned | None = None
) -> History:
    """Reads what git and `.cat/` know of a pair.

    `others` are the project's baselines whose files are gone. Raises `StoreError` for a damaged `.cat/`.
    """
    team = None
    if (path := team_store.location(settings.root, pairing.paths[1])) and not (team := team_store.load(path)):
        assert settings.root
        former = (others or team_store.abandoned(settings.root)).like(texts)
        team = team_store.load(former) if former else None
    history = History(pairing, (texts,), team, bool(team), bool(team), bool(team))
    try:
        if pairing.rules.is_own_baseline:
            return _with_former_sources(replace(history, from_shared=False, is_known=True), repository)
        return _with_history(history, settings, repository) if repository else history
    except GitError as error:
        return replace(history, problems=(str(error),))


def share(history: History, settings: Settings, pair: Pair, decisions: Sequence[Decision] = ()) -> str | None:
    """Writes the pair's baselines to `.cat/`, if the project has one, and gives what their file holds."""
    path, stamp = (
        team_store.location(settings.root, history.pairing.paths[1]),
        stamp_in(pair.documents[1].text, settings),
    )
    former = history.shared.path if history.shared else None
    return team_store.save(path, pair, stamp.commit if stamp else None, former, decisions) if path else None


def _with_former_sources(history: History, repository: Repository | None) -> History:
    """A PO file says itself what is stale. Its history only tells what an entry without `#| msgid` translated."""

    def versions() -> Iterator[str]:
        for revision in repository.revisions(history.pairing.paths[1])[:_MOST_PO_VERSIONS] if repository else ():
            assert repository
            yield repository.text(revision.commit, revision.name) or ""

    format = history.pairing.rules
    assert isinstance(format, MessageFormat)
    return replace(
        history, former=former_sources.in_versions(format, history.steps[-1][1], versions()) if repository else {}
    )


def _with_history(history: History, settings: Settings, repository: Repository) -> History:
    now, team = history.steps[-1], history.shared
    repository.expect(files_of(history.pairing, settings))
    versions = Versions(history.pairing, repository)
    sources, targets, source_at = versions.sources, versions.targets, versions.source_at
    stamp = stamp_in(now[1], settings)
    recorded = source_at(stamp.commit) if stamp else None
    if stamp and (recorded is not None or (team and stamp.commit in team.commits)):
        candidates = [stamp.commit.lower(), *(revision.commit for revision in sources[:1])]
        history = replace(history, commit=next((c for c in candidates if same_text(source_at(c), now[0])), None))
    if stamp and recorded is not None and not (team and stamp.commit in team.commits):

        def has_stamp(step: Step) -> bool:
            return (old := stamp_in(step.texts[1], settings)) is not None and old.commit == stamp.commit

        since = [Step(now), *takewhile(has_stamp, versions.steps(targets))]
        start = Step((recorded, since[-1].texts[Side.TARGET]))
        return replace(history.through([*since, start]), from_shared=False, vouched=True, is_known=True)
    if team:
        last = repository.revisions(team.path)[:1]
        committed = last and same_text(repository.text(last[0].commit, last[0].name), team.text)
        later = [revision for revision in targets if committed and revision.age < last[0].age]
        return history.through([Step(now), *versions.steps(later)])
    problems = []
    if targets and targets[-1].commit in repository.cut_off:
        problems.append(f"This is a shallow clone, so drift from before its first commit cannot be seen. {_DEEPEN}")
    elif stamp:
        name = history.pairing.paths[1].relative_to(repository.root).as_posix()
        problems.append(f"{name} records the commit {stamp.commit}, which does not hold its source in this clone.")
    steps = versions.steps(targets)
    return replace(history.through([Step(now), *steps]), is_known=bool(steps), problems=tuple(problems))


def same_text(a: str | None, b: str) -> bool:
    """Says whether two texts are equal apart from their line ends."""
    return a is not None and plain(a) == plain(b)
