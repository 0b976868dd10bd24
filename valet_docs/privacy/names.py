"""Which names mark a secret or an identity number. Only whole words count."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_a-zA-Z]+")
_LONGEST_TERM = 4  # words


def _terms(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Spelled without spaces, so that api_key, apiKey and APIKEY are one term.
_CREDENTIALS = _terms("""
    password passwords passwd pwd passphrase passcode secret secrets token credential credentials
    apikey apikeys accesskey accesskeyid secretkey privatekey accountkey authkey signingkey
    encryptionkey masterkey sessionkey sharedkey subscriptionkey licensekey licencekey
    accesstoken authtoken refreshtoken sessiontoken apitoken idtoken bearertoken sastoken
    clientsecret apisecret sharedaccesssignature authheader jwt dbpass userpass smtppass
    webhook webhookurl
""")
_PERSONAL = _terms("""
    ssn ssns socialsecurity nationalid nationalinsurance socialinsurance nationalidentity
    taxid taxpayerid taxnumber itin nino aadhaar aadhar cpf nhsnumber passport
    driverlicense driverslicense driverlicence driverslicence drivinglicence drivinglicense
    cardnumber cardnum cardno cardnbr cardpan creditcard debitcard ccnumber ccnum ccn cvv cvc
    securitycode cardpin pinnumber iban bankaccount otp totp recoverycode securityanswer
""")
_SENSITIVE = _CREDENTIALS | _PERSONAL
# Too common as parts of other names to count unless they stand alone.
_ALONE = _terms("authorization proxyauthorization cookie setcookie")
# Words that make a name a fact about the secret: token_count, has_password.
_FACT_AFTER = _terms("""
    count counts cnt length len size used usage total limit rate ratio cost price amount balance
    type kind name names label symbol status state source provider issuer brand network country
    id ids at on date time timestamp ts age days ttl expiry expires expired expiration created
    updated changed issued version format policy strength score attempts required enabled valid
    verified present exists set flag scope scopes index position file path endpoint fee column
""")
_FACT_BEFORE = _terms("is has have had num count total max min avg use uses requires needs")


def _holds(name: str, terms: frozenset[str]) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    if "".join(words) in _ALONE:
        return True
    if words and words[0] in _FACT_BEFORE:
        return False
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_TERM, len(words)) + 1):
            term = "".join(words[start:end])
            if term not in terms and not words[end - 1].endswith(("password", "passwd")):
                continue
            if end == len(words) or words[-1] not in _FACT_AFTER:
                return True
    return False


@lru_cache(maxsize=8192)
def is_credential(name: str) -> bool:
    """Whether an option or key of this name holds something that grants access."""
    return _holds(name, _CREDENTIALS)


def is_sensitive(column: str) -> bool:
    """Whether a column of this name is masked by default."""
    return column.lower() == "pin" or _holds(column, _SENSITIVE)
