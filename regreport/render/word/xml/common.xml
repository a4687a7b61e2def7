{# What Word's parts share. Word measures in twentieths of a point, and type in halves. #}

{% macro word() %}xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"{% endmacro %}

{% macro twips(points) %}{{ (20 * points) | round | int }}{% endmacro %}

{% macro size(points) %}
<w:sz w:val="{{ (2 * points) | round | int }}"/><w:szCs w:val="{{ (2 * points) | round | int }}"/>
{% endmacro %}

{# In our own theme the main colour has a slot, so changing the theme restyles the text. #}
{% macro color(sheet, name) %}
<w:color w:val="{{ sheet.colors[name][1:] | upper }}" {% if sheet.ours and name == "brand" %}w:themeColor="text2"{% endif %}/>
{% endmacro %}

{% macro fill(hex) %}<w:shd w:val="clear" w:color="auto" w:fill="{{ hex[1:] | upper }}"/>{% endmacro %}

{% macro border(side, hex, width, gap=0) %}
<w:{{ side }} w:val="single" w:sz="{{ (8 * width) | round | int }}" w:space="{{ gap }}" w:color="{{ hex[1:] | upper }}"/>
{% endmacro %}

{% macro listed(id, level=0) %}<w:numPr><w:ilvl w:val="{{ level }}"/><w:numId w:val="{{ id }}"/></w:numPr>{% endmacro %}
