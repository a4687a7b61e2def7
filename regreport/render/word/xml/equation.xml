{# MathML as Word's own equations. What has no counterpart is set as its parts, in a row. #}
{% set big_operators = ("∑", "∏", "∐", "∫", "∬", "∭", "∮", "⋃", "⋂") %}
{% set accents = {"^": "\u0302", "ˆ": "\u0302", "¯": "\u0305", "‾": "\u0305", "˜": "\u0303", "~": "\u0303", "˙": "\u0307", "¨": "\u0308", "→": "\u20d7"} %}
{% set scripts = {"msub": ("sub",), "munder": ("sub",), "msup": ("sup",), "mover": ("sup",), "msubsup": ("sub", "sup"), "munderover": ("sub", "sup")} %}

{% macro symbols(text, style=none) %}
<m:r>
  {% if style == "text" %}<m:rPr><m:nor/></m:rPr>{% else %}
  {% if style %}<m:rPr><m:sty m:val="{{ style }}"/></m:rPr>{% endif %}
  <w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>
  {% endif %}
  <m:t xml:space="preserve">{{ visible(text) }}</m:t>
</m:r>
{% endmacro %}

{% macro argument(name, nodes) %}<m:{{ name }}>{{ row(nodes) }}</m:{{ name }}>{% endmacro %}

{# A sum or an integral holds what follows it: Word shows an empty box if it holds nothing. #}
{% macro row(nodes) %}
{% set found = namespace(operator=false) %}
{% for node in nodes %}
{% if found.operator %}
{% elif node.tag in scripts and node[0].text in big_operators and not loop.last %}
{% set found.operator = true %}
{% set names = scripts[node.tag] %}
<m:nary>
  <m:naryPr>
    <m:chr m:val="{{ node[0].text }}"/>
    {% for name in ("sub", "sup") if name not in names %}<m:{{ name }}Hide m:val="1"/>{% endfor %}
  </m:naryPr>
  {% for name in ("sub", "sup") %}{{ argument(name, [node[1 + names.index(name)]] if name in names else []) }}{% endfor %}
  {{ argument("e", nodes[loop.index:]) }}
</m:nary>
{% else %}{{ element(node) }}{% endif %}
{% endfor %}
{% endmacro %}

{% macro element(node) %}
{% set parts = node | list %}
{% set text = node.text or "" %}
{% if node.tag in ("mi", "mn", "mo", "mtext") and not parts %}
{% set upright = node.tag == "mi" and (visible(text) | length > 1 or node.get("mathvariant") == "normal") %}
{% if visible(text) %}{{ symbols(text, "text" if node.tag == "mtext" else "p" if upright else none) }}{% endif %}
{% elif node.tag == "mspace" %}{{ symbols("\u2009") }}
{% elif node.tag == "mfrac" %}
<m:f>
  {% if node.get("linethickness", "").startswith("0") %}<m:fPr><m:type m:val="noBar"/></m:fPr>{% endif %}
  {{ argument("num", parts[:1]) }}{{ argument("den", parts[1:]) }}
</m:f>
{% elif node.tag == "msqrt" %}<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>{{ argument("e", parts) }}</m:rad>
{% elif node.tag == "mroot" %}<m:rad>{{ argument("deg", parts[1:]) }}{{ argument("e", parts[:1]) }}</m:rad>
{% elif node.tag == "mover" and (parts[1].text in accents or "\u0300" <= (parts[1].text or "") <= "\u036f" or parts[1].text == "\u20d7") %}
<m:acc><m:accPr><m:chr m:val="{{ accents.get(parts[1].text, parts[1].text[0]) }}"/></m:accPr>{{ argument("e", parts[:1]) }}</m:acc>
{% elif node.tag in ("munder", "mover") %}
{% set name = "limLow" if node.tag == "munder" else "limUpp" %}
<m:{{ name }}>{{ argument("e", parts[:1]) }}{{ argument("lim", parts[1:]) }}</m:{{ name }}>
{% elif node.tag in scripts %}
{% set name = "s" ~ scripts[node.tag] | map("capitalize") | join %}
<m:{{ name }}>
  {{ argument("e", parts[:1]) }}{% for script in scripts[node.tag] %}{{ argument(script, [parts[loop.index]]) }}{% endfor %}
</m:{{ name }}>
{% elif node.tag == "mtable" and parts %}
{% set columns = [1, parts | map("length") | max] | max %}
<m:m>
  {% for line in parts %}
  <m:mr>{% for column in range(columns) %}{{ argument("e", line[column:column + 1]) }}{% endfor %}</m:mr>
  {% endfor %}
</m:m>
{% elif node.tag == "mrow" and parts | length > 1 and is_bracket(parts[0]) and is_bracket(parts[-1]) %}
<m:d>
  <m:dPr><m:begChr m:val="{{ visible(parts[0].text or '') }}"/><m:endChr m:val="{{ visible(parts[-1].text or '') }}"/></m:dPr>
  {{ argument("e", parts[1:-1]) }}
</m:d>
{% elif node.tag != "mphantom" %}{{ row(parts) }}{% endif %}
{% endmacro %}

{% if display %}<m:oMathPara>{% endif %}<m:oMath>{{ row(formula | list) }}</m:oMath>{% if display %}</m:oMathPara>{% endif %}
