<?xml version="1.0" encoding="utf-8"?>
{# A feed travels, so it names the kind of cause and not its sentence, which may quote a value. #}
{% filter xml %}
<feed xmlns="http://www.w3.org/2005/Atom">
<id>urn:valet-docs:site:{{ feed_id }}</id>
<title>{{ settings.title }}</title>
<subtitle>New failures and recoveries</subtitle>
<updated>{{ events[0].run_time|iso if events else "1970-01-01T00:00:00Z" }}</updated>
<author><name>{{ settings.title }}</name></author>
<link rel="self" href="{{ urls.absolute(settings.base_url, urls.FEED) }}"/>
<link rel="alternate" type="text/html" href="{{ urls.absolute(settings.base_url, urls.OVERVIEW) }}"/>
{% for line in events|lines %}
{% set row = line.row %}
<entry>
<id>urn:valet-docs:result:{{ row.id }}</id>
<title>{{ "Recovered" if row.change == "fixed" else "New failure" }}: {{ row.asset }} in {{ row.scope.rule_group }}{% if row.scope.environment %} ({{ row.scope.environment }}){% endif %}</title>
<updated>{{ row.run_time|iso }}</updated>
<link rel="alternate" type="text/html" href="{{ urls.absolute(settings.base_url, row.id|result_page) }}"/>
<summary>{{ line.verdict }}.{% if line.detail %} {{ line.detail }}.{% endif %}{% for caveat in row.caveats %} {{ caveat.text }}{% endfor %}{% if row.cause %} Likely cause: {{ cause_title(row.cause_kind)|lower }}.{% endif %}</summary>
</entry>
{% endfor %}
</feed>
{% endfilter %}
