"""Constructions for treebanks in Universal Dependencies.

They look only at relations, UPOS and order, which every store holds. None is a single universal
relation, as each of those is a slice already.
"""

from collections.abc import Mapping

UD_CONSTRUCTIONS: Mapping[str, str] = {
    # Some treebanks lack acl:relcl, so a subject or a subordinator stands for "finite".
    "relative_clause": (
        "pattern { N -[1=acl]-> V; V -[1=nsubj|expl|mark]-> * }"
        " without { N -[acl]-> V; V -[mark]-> M; M [upos=ADP|PART] }"
    ),
    "complement_clause": "pattern { V -[1=ccomp|xcomp|csubj]-> C }",
    "fronted_adverbial_clause": "pattern { V -[1=advcl]-> C; C << V }",
    "copular_clause": "pattern { H -> P; P -[1=cop]-> C }",
    "passive": "pattern { V -[nsubj:pass|csubj:pass|aux:pass|expl:pass|obl:agent]-> X }",
    "inverted_subject": "pattern { V -[1=nsubj]-> S; V [upos=VERB]; V << S }",
    "fronted_object": "pattern { V -[1=obj]-> O; O [upos=NOUN|PROPN]; O << V }",
    "adpositional_phrase": "pattern { H -[1=nmod|obl]-> N; N -[1=case]-> * }",
    "coordination": "pattern { H -[1=conj|cc]-> X }",
    "disfluency": "pattern { H -[reparandum|discourse:filler|parataxis:restart]-> X }",
}
