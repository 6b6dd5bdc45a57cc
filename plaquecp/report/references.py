"""The works that methods paragraphs cite."""

import re

_WORKS = {
    "Austin 2009": "Austin PC. Balance diagnostics for comparing the distribution of baseline "
    "covariates between treatment groups in propensity-score matched samples. Stat Med "
    "2009;28:3083–3107.",
    "Bland and Altman 1986": "Bland JM, Altman DG. Statistical methods for assessing agreement "
    "between two methods of clinical measurement. Lancet 1986;1:307–310.",
    "Carbonetto and Stephens 2012": "Carbonetto P, Stephens M. Scalable variational inference for "
    "Bayesian variable selection in regression, and its accuracy in genetic association studies. "
    "Bayesian Anal 2012;7:73–108.",
    "DeLong et al. 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two "
    "or more correlated receiver operating characteristic curves: a nonparametric approach. "
    "Biometrics 1988;44:837–845.",
    "Koo and Li 2016": "Koo TK, Li MY. A guideline of selecting and reporting intraclass "
    "correlation coefficients for reliability research. J Chiropr Med 2016;15:155–163.",
    "Lambrou et al. 2012": "Lambrou A, Papadopoulos H, Kyriacou E, et al. Evaluation of the risk "
    "of stroke with confidence predictions based on ultrasound carotid image analysis. Int J Artif "
    "Intell Tools 2012;21:1240016.",
    "Shrout and Fleiss 1979": "Shrout PE, Fleiss JL. Intraclass correlations: uses in assessing "
    "rater reliability. Psychol Bull 1979;86:420–428.",
    "Vickers and Elkin 2006": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for "
    "evaluating prediction models. Med Decis Making 2006;26:565–574.",
    "Vickers et al. 2008": "Vickers AJ, Cronin AM, Elkin EB, Gonen M. Extensions to decision curve "
    "analysis, a novel method for evaluating diagnostic tests, prediction models and molecular "
    "markers. BMC Med Inform Decis Mak 2008;8:53.",
    "Vovk et al. 2005": "Vovk V, Gammerman A, Shafer G. Algorithmic Learning in a Random World. "
    "New York: Springer; 2005.",
    "Wilson 1927": "Wilson EB. Probable inference, the law of succession, and statistical "
    "inference. J Am Stat Assoc 1927;22:209–212.",
}


def cited(text: str) -> list[str]:
    """The full references of a text, in alphabetical order.

    >>> cited("as Wilson (1927) did")[0][:29]
    'Wilson EB. Probable inference'
    """
    bare = re.sub(r"[(),]", "", text)
    return [work for name, work in _WORKS.items() if name in bare]
