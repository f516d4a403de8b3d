"""Arc-standard parsing with lists, one configuration at a time."""

from parsesweep.parsers.feedforward.vocabulary import NULL, ROOT, UNKNOWN


class Configuration:
    def __init__(self, sentence, vocabulary):
        self.stack, self.buffer, self.arcs = [0], list(range(1, len(sentence) + 1)), {}
        self.relations = vocabulary.relations
        self.words = [ROOT, *(vocabulary.word_ids.get(word, UNKNOWN) for word in sentence.words)]
        self.tags = [ROOT, *(vocabulary.tag_ids.get(tag, UNKNOWN) for tag in sentence.tags)]

    def done(self):
        return not self.buffer and len(self.stack) == 1

    def apply(self, action):
        if action == 0:
            self.stack.append(self.buffer.pop(0))
            return
        left = action <= len(self.relations)
        child = self.stack.pop(-2 if left else -1)
        self.arcs[child] = self.stack[-1], self.relations[(action - 1) % len(self.relations)]

    def tree(self):
        return tuple(zip(*(self.arcs[word] for word in sorted(self.arcs)), strict=True))

    def child(self, token, side, rank=0):
        own = [word for word, (head, _) in self.arcs.items() if head == token]
        own = sorted((w for w in own if (w - token) * side > 0), key=lambda w: -w * side)
        return own[rank] if rank < len(own) else None

    def features(self):
        seen = [*self.stack[::-1], None, None][:3] + [*self.buffer, None, None, None][:3]
        for token in seen[:2]:
            seen += [self.child(token, side, rank) for rank in (0, 1) for side in (-1, 1)]
            seen += [self.child(self.child(token, side), side) for side in (-1, 1)]
        return {
            "word": [NULL if token is None else self.words[token] for token in seen],
            "tag": [NULL if token is None else self.tags[token] for token in seen],
            "relation": [
                0 if token is None else 1 + self.relations.index(self.arcs[token][1])
                for token in seen[6:]
            ],
        }

    def legal(self, single_root):
        count, root = len(self.relations), self.relations.index("root")
        actions = [0] if self.buffer else []
        if len(self.stack) > 2:
            actions += [1 + side * count + r for side in (0, 1) for r in range(count) if r != root]
        elif len(self.stack) == 2 and not (single_root and self.buffer):
            actions.append(1 + count + root)
        return actions
