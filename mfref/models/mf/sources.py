"""Citations. The book, the paper and the manual are all second hand, as open implementations quote them."""

BOOK = "Pacejka 2012"
MFEVAL = "MFeval 4.3.1"
MANUAL = "TNO MF-Tyre/MF-Swift 6.2 equation manual"
OPENTIRE = "OpenTire and Project Chrono"
OURS = "mfref"


def book(number: str) -> str:
    return f"{BOOK} ({number})"


def paper(number: str) -> str:
    return f"Besselink et al. 2010 ({number})"
