"""The pieces that inline syntaxes are built from, and the syntaxes of the formats that come with cat-lsp."""

from cat_lsp.formats.inline.syntax import InlineSyntax, Piece
from cat_lsp.text.words import WIDE

_ATTRIBUTES = r"""(?:\s(?:[^<>"'{]|"[^"]{0,2000}"|'[^']{0,500}'|\{(?:[^{}]|\{[^{}]*\})*\})*+)?"""
TAG = rf"</?[A-Za-z][\w:.-]*{_ATTRIBUTES}/?>"
_ROLE = r"(?::[A-Za-z][\w+.-]{0,30}){1,3}:"
_SELECTOR = r"=?[\w-]+\s*\{"  # of a branch of an ICU message
PRINTF = (
    r"(?<!\d)%(?:\d+\$|\(\w+\))?[-+#0]?(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:ll?|hh?|z)?[sdifxXrucg@](?![A-Za-z])"
    r"|%\(\w+\)[sd]|%\d+\$[sd@]|%[A-Za-z_]\w+%(?!\w)|(?<![\d%])%[1-9](?![A-Za-z\d$%])"
    r"|(?<!\d)%d(?=(?:px|ms|[smhx])(?![A-Za-z]))"
)
# Markdown escapes brackets in the same way, so a formula has a sign of mathematics or else no word.
_FORMULA = "|".join(
    rf"""(?P<{name}>\\\\?)\{opening}
    (?= (?:(?!\\[][()])[^\\^_={{+<>|]){{0,300}}+ (?:[\^_={{+<>|]|\\[A-Za-z]) | (?:(?![^\W\d]{{3}})[^\\]){{1,60}}+ \\ )
    (?:(?!\\\{opening}).){{1,1000}}? (?P={name})\{closing}"""
    for name, opening, closing in (("inline", "(", ")"), ("display", "[", "]"))
)

CODE_SPANS = (
    Piece("atom", "` :", rf"(?:{_ROLE})? (?<!`) (?P<ticks>`++) .{{1,2000}}? (?<!`)(?P=ticks)(?!`) (?:__?\b)?"),
)
REST_ROLES = (
    Piece(
        "role",
        "` :",
        rf"""(?: {_ROLE}` | (?<![`\w])` (?=[^`]{{1,500}}`__?(?!\w)) ) (?=[^`<\s][^`<]{{0,300}}<[^`<>]{{1,500}}>`)
        | :(?:dfn|guilabel|menuselection|emphasis|strong):` (?=[^`]{{1,300}}`)""",
    ),
)
LATEX = (Piece("atom", "\\", rf"{_FORMULA} | \\(?:begin|end)\{{[A-Za-z]{{1,30}}\*?\}}"),)
DOLLAR_MATH = (
    Piece(
        "atom",
        "$",
        r"""\$\$ .{1,1000}? \$\$ | \$ (?=[^\s\d$]) [^$]{0,200}[^\s$] \$ (?!\w)
        | \$ (?=\d[^$\\^_=]{0,100}+[\\^_=]) [\ -\#%-_a-~]{1,200}+ (?<!\s) \$ (?!\w)""",
    ),
)
BACKSLASH_ESCAPES = (Piece("silent", "\\", r"\\(?=\s|$)"), Piece("atom", "\\", r"\\[!-/:-@\[-`{-~]"))
TEMPLATE_TAGS = (  # of Hugo, Liquid, Jinja and MDX
    Piece("silent", "{", r"\{/\*.{0,2000}?\*/\}"),
    Piece("atom", "{", r"\{\{[<%] .{0,1000}? [>%]\}\} | \{% .{0,1000}? %\} | \{\{ .{0,1000}? \}\}+"),
)
PLACEHOLDERS = (
    Piece("atom", "$", r"\$t\([^()]{1,200}+\)"),
    Piece("atom", "$ % {", r"[$%]?\{ (?:[^{}]|\{[^{}]*+\}){0,500}+ \}"),
    Piece("atom", "%", f"%% | {PRINTF}"),
    Piece("atom", "$", r"\$[A-Z_][A-Z0-9_]+\b"),
)
ICU_CHOICES = (
    Piece(
        "choice",
        "{",
        rf"\{{ \s*[\w.]+\s*,\s* (?:plural|select|selectordinal) \s*,\s* (?:offset:\s*\d+\s*)? {_SELECTOR}",
    ),
    Piece("branch", "}", rf"\}} (?: (?P<selector>\s*{_SELECTOR}) | \s*\}} )"),
    Piece("count", "#", r"\#"),
)
POD_CODES = (
    Piece("atom", "<", r"(?<![A-Za-z]) [BCEFILSXZ]< (?![/\s]) (?:[^<>]|<[^<>]*+>){1,300}+ >", start="[BCEFILSXZ]<"),
)
HTML = (  # and XML
    Piece("silent", "& <", r"&shy; | <!--.{0,2000}?-->"),
    Piece(
        "atom",
        "<",
        rf"""<(?P<verbatim>code|kbd|samp|var|tt|cmd|command|literal|filename|file|sys|input|output|option|envar
        |ph|bpt|ept|it) (?![^<>]*/>) \b{_ATTRIBUTES}> .{{0,1000}}? </(?P=verbatim)>""",
    ),
    Piece("atom", "&", r"&(?:[A-Za-z][\w.-]{0,30}|\#\w{1,8});"),
    Piece("tag", "<", rf"{TAG} | </?\d{{1,3}}> | <\d{{1,3}}\ ?/>"),
)
ADDRESSES = (
    Piece("atom", "<", r"<(?:[A-Za-z][\w+.-]*+:/|mailto:|[\w.+-]++@)[^\s<>]*+>"),
    Piece(
        "atom",
        ": www.",
        r"""(?<![A-Za-z]) (?:(?:https?|ftp)://|www\.)
        (?:[!#-'*-;=?-Z\\^_a-z~]|\([^\s()]*+\))* (?:[A-Za-z0-9/=#]|(?<=\)))""",
        start="https?: | ftp:",
    ),
    Piece(
        "atom",
        "@",
        r"(?<![\w.+-]) [A-Za-z0-9._+-]++ @ [A-Za-z0-9-]++ (?:\.[A-Za-z0-9-]++)+",
        start=r"(?<![\w.+-]) [A-Za-z0-9._+-]++ @",
    ),
)
MARKDOWN_LINKS = (  # with footnotes, wiki links and the boxes of a task list
    Piece("atom", "[", r"\[[\^!][^\]\s]{1,50}\]:? | \[\[[^\]]{1,200}\]\] | ^\[[ xX]\](?=\s)"),
    Piece("bracket", "! [", r"!?\["),
    Piece("target", "]", r"\] (?: \( (?:[^()]|\([^()]*+\)){0,2000}+ \) | \[[^\[\]]{0,200}\] )?"),
)
EMOJI_NAMES = (Piece("atom", ":", r"(?<![\w:]) :[a-z_+][a-z0-9_+-]{1,40}: (?![\w`])"),)
MARKDOWN_EMPHASIS = (Piece("emphasis", "* _ ~", r"\*{1,3} | _{1,3} | ~~"),)
# Only around whole words, so that `2*3*4` and `(a+b)*c*(d+e)` have none. Chinese and Japanese words have no spaces.
WORD_EMPHASIS = (
    Piece(
        "emphasis",
        "* _",
        rf"""(?<![^\s(\["'„“‘’«{WIDE}-]) (?:\*{{1,3}}+|_{{1,3}}+) (?=\w)
        | (?<=[\w.!?。！？]) (?:\*{{1,3}}+|_{{1,3}}+) (?![^\s.,;:!?)\]"'“”’»{WIDE}-])""",
    ),
)

# Documentation quotes all of these, whether it is kept as pages, as text files or as messages.
_IN_DOCUMENTATION = (
    *CODE_SPANS,
    *REST_ROLES,
    *LATEX,
    *BACKSLASH_ESCAPES,
    *TEMPLATE_TAGS,
    *PLACEHOLDERS,
    *ICU_CHOICES,
    *POD_CODES,
    *HTML,
    *ADDRESSES,
    *DOLLAR_MATH,
    *MARKDOWN_LINKS,
    *EMOJI_NAMES,
)
# For Markdown, for messages, which may hold any markup, and for a text whose format is not known.
ALL_MARKUP = InlineSyntax((*_IN_DOCUMENTATION, *MARKDOWN_EMPHASIS))
PLAIN_TEXT = InlineSyntax((*_IN_DOCUMENTATION, *WORD_EMPHASIS))
