"""Which names mark a secret or an identity number. Only whole words count."""

import re
from functools import lru_cache

_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_a-zA-Z]+"
_LONGEST_TERM = 4  # words


def terms(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Spelled without spaces, so that api_key, apiKey and APIKEY are one term.
_CREDENTIALS = terms("""
    password passwords passwd pwd pswd passphrase passcode secret secrets token credential
    credentials apikey apikeys accesskey accesskeyid secretkey privatekey accountkey authkey
    signingkey encryptionkey masterkey sessionkey sharedkey subscriptionkey licensekey licencekey
    sshkey accesstoken authtoken refreshtoken sessiontoken apitoken idtoken bearertoken sastoken
    clientsecret apisecret sharedaccesssignature authheader authorizationheader sessioncookie jwt
    dbpass userpass smtppass webhookurl
""")
_IDENTITIES = terms("""
    ssn ssns socialsecurity socsec nationalid nationalidentity nationalinsurance socialinsurance
    identitynumber identitycard idcard taxid taxpayerid taxnumber taxidentification itin nino
    ninumber aadhaar aadhar cpf pesel nric nhsnumber passport driverlicense driverslicense
    driverlicence driverslicence drivinglicence drivinglicense
""")
_SENSITIVE = (
    _CREDENTIALS
    | _IDENTITIES
    | terms("""
    cardnumber cardnumbers cardnum cardno cardnbr cardpan creditcard debitcard ccnumber ccnum ccno
    primaryaccountnumber cvv cvc securitycode pinnumber iban bankaccount otp totp recoverycode
    securityanswer
""")
)
# Too common as parts of other names to count unless they stand alone, or come last.
_ALONE = terms("authorization proxyauthorization cookie setcookie ccn")
_LAST = terms("webhook pw")
# Words that make a name a fact about the secret: token_count, has_password.
_MEASURES = terms("count counts cnt length len size usage limit rate ratio cost price strength")
_FACT_AFTER = _MEASURES | terms("""
    used total amount balance type kind name names label symbol status state source provider issuer
    brand network country id ids at on date time timestamp ts age days ttl expiry expires expired
    expiration created updated changed issued sent version format policy score attempts required
    enabled valid verified present exists set flag scope scopes index position file path endpoint
    fee column
""")
_FACT_BEFORE = terms("is has have had num count total max min avg use uses requires needs")
# Databases fold creditCardNumber into one word, so a term may have others stuck to it.
_STUCK_AFTER = ("number", "num", "no", "nbr", "hash", "value", "code")
_SHORTEST_STUCK_BEFORE = 4  # letters: issn and subtoken are words of their own


def _is_term(word: str, known: frozenset[str]) -> bool:
    for stem in {word, *(word.removesuffix(ending) for ending in _STUCK_AFTER)}:
        if stem in known or stem.endswith(("password", "passwd", "apikey")):
            return True
        for start in range(max(_SHORTEST_STUCK_BEFORE, len(stem) - 24), len(stem) - 2):
            ending = stem[start:]
            if ending in known and (len(ending) > 4 or ending == "ssn"):
                return True
    return False


def _holds(name: str, known: frozenset[str], last: frozenset[str]) -> bool:
    words = [word.lower() for word in re.findall(_WORD, name)]
    if not words or words[0] in _FACT_BEFORE:
        return False
    if "".join(words) in _ALONE or words[-1] in last:
        return True
    for start, word in enumerate(words):
        for end in range(start + 1, min(start + _LONGEST_TERM, len(words)) + 1):
            term = "".join(words[start:end])
            found = _is_term(word, known) if term == word else term in known
            if found and not _is_fact(term, words[end : end + 1], words[-1]):
                return True
    return False


def _is_fact(term: str, following: list[str], last: str) -> bool:
    if not following or (term in _IDENTITIES and last == "id"):  # passport_id is the number
        return False
    return following[0] in _MEASURES or last in _FACT_AFTER


@lru_cache(maxsize=8192)
def is_credential(name: str) -> bool:
    """Whether an option or key of this name holds something that grants access."""
    return _holds(name, _CREDENTIALS, _LAST)


def is_sensitive(column: str) -> bool:
    """Whether a column of this name is masked by default."""
    return _holds(column, _SENSITIVE, _LAST | {"pin"})
