"""English."""

from cat_text.languages.record import Elision, Endings, GlossaryWords, Language, Numbers, Punctuation, Sentences, Tags

LANGUAGE = Language(
    "en",
    "English",
    tags=Tags(
        aliases=("eng", "english"),
        home="US",
        variant_words={
            "en-AU": ("Australian", "Australia"),
            "en-CA": ("Canadian", "Canada"),
            "en-GB": ("British", "UK", "United Kingdom"),
            "en-US": ("American", "US", "United States"),
        },
    ),
    common_words="the and of to is that for with you this are it",
    punctuation=Punctuation(quotes=("“”", "‘’")),
    sentences=Sentences(
        abbreviations="Mrs?|Ms|Dr|St|Sen|Rep|Gov|Prof|cf|vs",
        lead_ins=r"e\.g|i\.e|eg|ie|cf|viz|vs?|ex",
        plain_words="me|no",
        starters="The|This|That|These|Those|There|Then|They|Their|He|She|It|Its|We|You|His|Her"
        "|But|However|And|If|When|While|In|For",
    ),
    elision=Elision(
        words={"don|(?i:(?:does|did|is|are|was|were|has|have|had|could|would|should|must|need)n)": "t"},
        before_vowel=(r"(\A[Aa]| a)( ?)\Z", r"\1n\2"),
    ),
    articles="the|an?",
    articles_agree=False,
    endings=Endings(
        inflected="s es ies:y ves:f ves:fe ices:ex ices:ix ed ed:e ied:y ing ing:e",
        plural="s es ies:y ves:f ves:fe ices:ex ices:ix",
        doubling=("ed", "ing"),
    ),
    negations=r"not no never none nothing nobody nowhere neither without cannot \w+n['’]t",
    numbers=Numbers(
        words="zero one two three four five six seven eight nine ten eleven twelve",
        scales=r"thousand|mill|billion|trillion|bn\b|[kmb]\b",
        months=r"jan|feb|marc|mar\b|apr|may\b|jun|jul|aug|sep|oct|nov|dec",
        clock=r"[ap]\.?m\b|o'clock",
        converted_units=r"s\b"  # a decade
        r"|[ -]?(?:square |sq\.? )?(?:miles?|mph|feet|foot|ft|inch|yards?|acres?|pounds?|lbs?|gallons?|ounces?|oz"
        r"|°\s?F|degrees F|lakh|crore)",
    ),
    lends_words=True,
    glossary=GlossaryWords(
        source="source|source (?:term|text)|term|original",
        target="target|target (?:term|text)|translation",
        status="status|flags?|rule|type|usage",
        note="notes?|comments?|description|definition|explanation",
        forbidden="forbidden|deprecated|prohibited|banned|avoid|do not use",
        keep="do not translate|don't translate|dnt|untranslatable|read only|keep",
        yes="y|yes|true",
        no="n|no|false|n/a",
        variants={
            "brazil": "BR",
            "portugal": "PT",
            "spain": "ES",
            "mexico": "MX",
            "latin america": "419",
            "france": "FR",
            "canada": "CA",
            "germany": "DE",
            "austria": "AT",
            "switzerland": "CH",
            "united kingdom": "GB",
            "united states": "US",
            "latin": "Latn",
            "cyrillic": "Cyrl",
            "traditional": "Hant",
            "taiwan": "TW",
        },
    ),
    is_resync_source=True,
)
