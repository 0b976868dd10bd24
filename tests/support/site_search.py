"""Searching every byte of a built site."""

import gzip


def traces(site, values):
    """Each of the values that is in the site, compressed files included, and a file that has it."""
    found = {}
    for path in site.rglob("*"):
        if path.is_file():
            content = path.read_bytes()
            content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
            name = path.relative_to(site).as_posix()
            content += name.encode()
            found |= {value: name for value in values if value.encode() in content}
    return found
