"""Finds the false sentence ends that the splitter sees in legal and scientific citations."""

import re

# Those of courts, codes, journals and the parts of a text.
_ABBREVIATIONS = """
    Abs Acad Admin Am Amend Ann App Appx Art Arts Assoc Aufl Az Bankr Bd Biochem Biol Bull Cal Ch
    Chap Chem Cir Civ Cl Clin Comm Comput Conf Cong Const Crim Ct Dep Dist Div Doc Ed Eng Engl Eq
    Eqs Evid Ex Exec Exp Fed Fig Figs Fla Gen Genet Harv Ill Immunol Int Intl Lett Ling Mass Math
    Med Mich Mol Nat Natl No Nos Nr Op Ord Para Pharmacol Phys Proc Psychol Pt Pub Ref Refs Reg Regs
    Rep Res Rev Rn Sci Sec Sect Sess Soc Stan Stat Sup Super Supp Suppl Tab Tex Trans Univ Vol Vols
    art ch cl col eq fig nos para paras pp pt ref sec subd subsec vol
"""
_SHORT = "|".join(_ABBREVIATIONS.split())
# Initials may follow, as in "Civ. P.".
_BEFORE = re.compile(rf"(?<![\w.])(?:{_SHORT})\.(?: ?[A-Z]\.){{0,3}}\s*$")
_AFTER = re.compile(rf"\s*(?:[\d§¶(\[]|(?:{_SHORT}|[A-Z])\.|(?:Code|Laws|Rules?)\b)")
_BRACKET = re.compile(r"\]\s*$")
_GOES_ON = re.compile(r"\s*[a-z,;:.()\[]")
_REACH = 40


def is_inside_a_citation(text: str, offset: int) -> bool:
    """Whether a cut here would part `Fed. R. Civ. | P. 12` or `Li et al. [4] | found`."""
    start = max(0, offset - _REACH)
    if _BRACKET.search(text, start, offset):
        return bool(_GOES_ON.match(text, offset))
    return bool(_AFTER.match(text, offset) and _BEFORE.search(text, start, offset))
