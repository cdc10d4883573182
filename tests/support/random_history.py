"""Plays a random history of a pair in a real repository, and keeps its own record of what is stale."""

import os
import random
import textwrap
from copy import deepcopy
from dataclasses import dataclass, field
from unittest.mock import patch

from support.repository import Repo

THINGS = [
    *[("pump", "die Pumpe"), ("valve", "das Ventil"), ("boiler", "den Kessel"), ("hose", "den Schlauch")],
    *[("nozzle", "die Düse"), ("gasket", "die Dichtung"), ("lever", "den Hebel"), ("strainer", "das Sieb")],
    *[("bucket", "den Eimer"), ("gauge", "die Anzeige"), ("funnel", "den Trichter"), ("bearing", "das Lager")],
    *[("wheel", "das Rad"), ("spring", "die Feder"), ("chain", "die Kette"), ("socket", "die Buchse")],
]
# The parts of a sentence that change, each value in both languages.
PARTS = {
    "when": [("In winter", "Im Winter"), ("At night", "Nachts"), ("On Sundays", "Sonntags"), ("Later", "Später")],
    "never": [("", ""), ("never ", "niemals ")],
    "count": [(str(n), str(n)) for n in range(21, 90)],
    "code": [(f"`{name}`", f"`{name}`") for name in ("flush", "drain", "rinse", "purge", "prime")],
    "place": [("cellar", "Keller"), ("garden", "Hof"), ("shed", "Schuppen"), ("attic", "Dachraum")],
}
IN_PLAIN_SIGHT = ["never", "count", "code"]  # a change of these shows in the text, with no history and no dictionary
TEMPLATES = (
    "{when} you should {never}*check* the {thing} with {code} for {count} minutes in the {place}.",
    "{when} sollten Sie {never}{thing} mit {code} für {count} Minuten *{verb}*, und zwar im {place}.",
)


@dataclass
class Page:
    """One side: the value of each part, for each sentence by its thing."""

    side: int
    sentences: dict = field(default_factory=dict)
    verbs: dict = field(default_factory=dict)  # the translator's own choice of words
    width: int = 1000
    emphasis: str = "*"

    def sentence(self, thing):
        parts = {name: value[self.side] for name, value in self.sentences[thing].items()}
        text = TEMPLATES[self.side].format(thing=thing[self.side], verb=self.verbs.get(thing, "prüfen"), **parts)
        return text.replace("*", self.emphasis)

    def text(self):
        paragraphs = (textwrap.fill(self.sentence(thing), self.width) for thing in self.sentences)
        return "\n\n".join([("# Care", "# Pflege")[self.side], *paragraphs]) + "\n"


class History:
    def __init__(self, root, seed):
        self.random, self.repo, self.name, self.clock = random.Random(seed), Repo(root), "a.md", 1_700_000_000
        self.unused, self.played, self.committed = self.random.sample(THINGS, len(THINGS)), [], []
        self.source, self.target = Page(0), Page(1)
        for _ in range(5):
            self.add()
        self.target.sentences = deepcopy(self.source.sentences)
        self.git("init", "-b", "main")
        self.repo.write("cat-lsp.toml", 'models = "off"\n')
        self.commit()

    @property
    def stale(self):
        """The things whose sentences differ, are not translated, or have lost their source."""
        ours, theirs = self.source.sentences, self.target.sentences
        return [thing for thing in {**ours, **theirs} if ours.get(thing) != theirs.get(thing)]

    def play(self, count):
        moves = [self.edit] * 4 + [self.repair, self.half_repair] * 2 + [self.add, self.delete, self.move]
        moves += [self.typo, self.polish, self.reformat, self.replace_in_both, self.rename, self.revert, self.branch]
        for _ in range(count):
            move = self.random.choice(moves)
            self.played.append(move.__name__)
            move()
            self.commit()
        return self

    def git(self, *arguments):
        self.clock += 3600
        with patch.dict(os.environ, dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], f"{self.clock} +0000")):
            return self.repo.git(*arguments)

    def commit(self):
        self.repo.write(f"en/{self.name}", self.source.text()).write(f"de/{self.name}", self.target.text())
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change")
        self.committed.append(deepcopy((self.source, self.target)))

    def edit(self, parts=tuple(PARTS), things=None):
        sentence, part = self.source.sentences[self._any(things or self.source.sentences)], self._any(parts)
        sentence[part] = self._any(value for value in PARTS[part] if value != sentence[part])

    def add(self):
        if self.unused:
            sentences = list(self.source.sentences.items())
            new = self.unused.pop(), {part: self._any(values) for part, values in PARTS.items()}
            sentences.insert(self.random.randint(0, len(sentences)), new)
            self.source.sentences = dict(sentences)

    def delete(self):
        if len(self.source.sentences) > 4:
            del self.source.sentences[self._any(self.source.sentences)]

    def move(self):
        thing = self._any(self.source.sentences)
        self.source.sentences[thing] = self.source.sentences.pop(thing)

    def repair(self):
        if not self.stale:
            return None
        thing, sentences = self._any(self.stale), self.target.sentences
        if thing not in self.source.sentences:
            del sentences[thing]
        elif thing in sentences:
            sentences[thing] = dict(self.source.sentences[thing])
        else:
            order = list(self.source.sentences)
            before = [other for other in order[: order.index(thing)] if other in sentences]
            items = list(sentences.items())
            at = list(sentences).index(before[-1]) + 1 if before else 0
            self.target.sentences = dict([*items[:at], (thing, dict(self.source.sentences[thing])), *items[at:]])
        return thing

    def half_repair(self):
        for thing in self._in_both():
            ours, theirs = self.source.sentences[thing], self.target.sentences[thing]
            if len(parts := [part for part in PARTS if ours[part] != theirs[part]]) > 1:
                part = self._any(parts)
                theirs[part] = ours[part]
                return

    def typo(self):
        thing = self._any(self.target.sentences)
        verb = self.target.verbs.get(thing, "prüfen")
        self.target.verbs[thing] = verb[:-1] if verb.endswith("nn") else verb + "n"

    def polish(self):
        """Another word for the verb, unless a change of the words beside it waits for its answer."""
        thing = self._any(self.target.sentences)
        if self.source.sentences.get(thing, {}).get("place") == self.target.sentences[thing]["place"]:
            self.target.verbs[thing] = self._any(["prüfen", "ansehen", "testen"])

    def reformat(self):
        for page in self.random.sample([self.source, self.target], self.random.randint(1, 2)):
            page.width, page.emphasis = self._any([30, 50, 1000]), self._any("*_")

    def replace_in_both(self):
        old, new = self.random.sample(PARTS["code"], 2)
        for sentence in (*self.source.sentences.values(), *self.target.sentences.values()):
            sentence["code"] = new if sentence["code"] == old else sentence["code"]

    def rename(self):
        old, self.name = self.name, f"page{len(self.played)}.md"
        for folder in ("en", "de"):
            self.git("mv", f"{folder}/{old}", f"{folder}/{self.name}")

    def revert(self):
        """One side goes back to what it was before the last commit."""
        source, target = deepcopy(self.committed[-2:][0])
        if self.random.random() < 0.5:
            self.source = source
        else:
            self.target = target

    def branch(self):
        """The translator works on a branch while the source changes on main."""
        how, name, target = self._any(["merge", "squash", "rebase"]), f"work{len(self.played)}", deepcopy(self.target)
        self.played.append(how)
        self.git("switch", "-c", name)
        repaired = self.repair()
        self.commit()
        self.git("switch", "main")
        self.target, translated = target, self.target
        # A squash leaves no trace of when the translator worked, so their own sentence has to show what it missed.
        thing = repaired if repaired in self.source.sentences else self._any(self.source.sentences)
        self.edit(IN_PLAIN_SIGHT if how == "squash" and thing == repaired else tuple(PARTS), [thing])
        self.commit()
        self.target = translated
        if how == "rebase":
            self.git("rebase", "main", name)
            self.git("switch", "main")
        self.git("merge", "--squash" if how == "squash" else "--no-edit", name)

    def _in_both(self):
        things = [thing for thing in self.source.sentences if thing in self.target.sentences]
        return self.random.sample(things, len(things))

    def _any(self, choices):
        return self.random.choice(list(choices))
