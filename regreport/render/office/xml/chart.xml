{# A bar or scatter chart. Every series refers to columns of the chart's own workbook. #}
{% from "drawing.xml" import fill, insets, line, paragraph %}
{% set bars = plot.y is none %}

{% macro numbers(column) %}
<c:numRef>
  <c:f>{{ column.reference(1, plot.depth) }}</c:f>
  <c:numCache>
    <c:formatCode>General</c:formatCode><c:ptCount val="{{ plot.depth }}"/>
    {% for value in column.values %}{% if value is not none %}
    <c:pt idx="{{ loop.index0 }}"><c:v>{{ value }}</c:v></c:pt>
    {% endif %}{% endfor %}
  </c:numCache>
</c:numRef>
{% endmacro %}

{% macro strings(reference, values) %}
<c:strRef>
  <c:f>{{ reference }}</c:f>
  <c:strCache>
    <c:ptCount val="{{ values | length }}"/>
    {% for value in values %}<c:pt idx="{{ loop.index0 }}"><c:v>{{ value }}</c:v></c:pt>{% endfor %}
  </c:strCache>
</c:strRef>
{% endmacro %}

{% macro unwrapped() %}<a:bodyPr rot="0" vert="horz" wrap="none" {{ insets(0, 0) }}/><a:lstStyle/>{% endmacro %}

{% macro font(size, paint, bold=false, wrap=true) %}
<c:txPr>
  {% if wrap %}<a:bodyPr rot="0" vert="horz"/><a:lstStyle/>{% else %}{{ unwrapped() }}{% endif %}
  <a:p><a:pPr><a:defRPr sz="{{ centipoints(size) }}" b="{{ bold | int }}">{{ fill(paint) }}</a:defRPr></a:pPr></a:p>
</c:txPr>
{% endmacro %}

{% macro marker(mark) %}
<c:marker>
  {% if mark %}
  {% set outline = {"ring": "circle", "frame": "square"}.get(mark.shape) %}
  <c:symbol val="{{ outline or mark.shape }}"/><c:size val="{{ [2, (emu(2 * mark.radius) / 12700) | round | int] | max }}"/>
  {# A tint stands in for opacity, which LibreOffice ignores in a marker. #}
  <c:spPr>{{ fill(none) ~ line(mark.color, 1.4) if outline else fill(paints[mark.color].faded(mark.opacity)) ~ line() }}</c:spPr>
  {% else %}<c:symbol val="none"/>{% endif %}
</c:marker>
{% endmacro %}

{% macro showing(value) %}
<c:showLegendKey val="0"/><c:showVal val="{{ value }}"/><c:showCatName val="0"/>
<c:showSerName val="0"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>
{% endmacro %}

{% macro labels(series) %}
<c:dLbls>
  {% for index, label in series.labels | dictsort %}
  <c:dLbl>
    <c:idx val="{{ index }}"/>
    {% if label.shift != (0, 0) %}
    <c:layout><c:manualLayout>
      <c:x val="{{ label.shift[0] / box.width }}"/><c:y val="{{ label.shift[1] / box.height }}"/>
    </c:manualLayout></c:layout>
    {% endif %}
    {% if label.para %}
    <c:tx><c:rich>{{ unwrapped() }}{% for para in label.para.by_line() %}{{ paragraph(para) }}{% endfor %}</c:rich></c:tx>
    {% else %}
    <c:numFmt formatCode="{{ label.format }}" sourceLinked="0"/>
    {% endif %}
    <c:spPr>{{ fill(label.background) }}{{ line() }}</c:spPr>
    {{ font(label.para.size if label.para else plot.size, "ink", bold=not label.para, wrap=false) }}
    <c:dLblPos val="{{ label.side }}"/>{{ showing(1) }}
  </c:dLbl>
  {% endfor %}
  {{ showing(0) }}
  <c:extLst><c:ext uri="{CE6537A1-D6FC-4f65-9D91-7224C49458BB}" xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart">
    <c15:showLeaderLines val="0"/>
  </c:ext></c:extLst>
</c:dLbls>
{% endmacro %}

{% macro body(series, index) %}
<c:idx val="{{ index }}"/><c:order val="{{ index }}"/>
<c:tx>{{ strings(series.name.reference(0, 0), [series.name.heading]) }}</c:tx>
{% if bars %}
<c:spPr>{{ fill(series.paint) }}{{ line() }}</c:spPr><c:invertIfNegative val="0"/>
{% else %}
<c:spPr>{{ line(*series.stroke or ()) }}</c:spPr>{{ marker(series.marker) }}
{% endif %}
{% if series.labels %}{{ labels(series) }}{% endif %}
{% if series.errors %}
<c:errBars>
  <c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="0"/>
  <c:plus>{{ numbers(series.errors[1]) }}</c:plus>
  <c:minus>{{ numbers(series.errors[0]) }}</c:minus>
  <c:spPr>{{ line("guide", 1.25) }}</c:spPr>
</c:errBars>
{% endif %}
{% if bars %}
<c:cat>{{ strings(series.x.reference(1, plot.depth), series.x.values) }}</c:cat><c:val>{{ numbers(series.y) }}</c:val>
{% else %}
<c:xVal>{{ numbers(series.x) }}</c:xVal><c:yVal>{{ numbers(series.y) }}</c:yVal><c:smooth val="0"/>
{% endif %}
{% endmacro %}

{% macro value_axis(own, id, other, side, crosses) %}
<c:valAx>
  <c:axId val="{{ id }}"/>
  <c:scaling>
    <c:orientation val="minMax"/><c:max val="{{ own.scale.high }}"/><c:min val="{{ own.scale.low }}"/>
  </c:scaling>
  <c:delete val="{{ own.hidden | int }}"/><c:axPos val="{{ side }}"/>
  {% if own.gridlines %}<c:majorGridlines><c:spPr>{{ line("rule", 0.5) }}</c:spPr></c:majorGridlines>{% endif %}
  {% if own.title %}
  <c:title>
    <c:tx><c:rich>
      <a:bodyPr rot="{{ -5400000 if side == 'l' else 0 }}" vert="horz"/><a:lstStyle/>{{ paragraph(own.title) }}
    </c:rich></c:tx>
    <c:overlay val="0"/>
  </c:title>
  {% endif %}
  <c:numFmt formatCode="{{ own.format }}" sourceLinked="0"/>
  <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="{{ 'none' if own.scale.names else 'nextTo' }}"/>
  <c:spPr>{{ line(none if bars else "muted") }}</c:spPr>{{ font(tick_size, "soft") }}
  <c:crossAx val="{{ other }}"/><c:crosses val="{{ crosses }}"/>
  <c:crossBetween val="{{ 'between' if bars else 'midCat' }}"/>
  <c:majorUnit val="{{ own.scale.step }}"/>
</c:valAx>
{% endmacro %}

{% macro at(area) %}
<c:xMode val="edge"/><c:yMode val="edge"/>
<c:x val="{{ (area.left - box.left) / box.width }}"/><c:y val="{{ (area.top - box.top) / box.height }}"/>
<c:w val="{{ area.width / box.width }}"/><c:h val="{{ area.height / box.height }}"/>
{% endmacro %}

<c:chartSpace {{ namespaces }}>
  <c:date1904 val="0"/><c:roundedCorners val="0"/>
  <c:chart>
    <c:autoTitleDeleted val="1"/>
    <c:plotArea>
      <c:layout><c:manualLayout><c:layoutTarget val="inner"/>{{ at(plot.area) }}</c:manualLayout></c:layout>
      {% set all_series %}
      <c:varyColors val="0"/>
      {% for series in plot.series %}<c:ser>{{ body(series, loop.index0) }}</c:ser>{% endfor %}
      {% endset %}
      {% if bars %}
      <c:barChart>
        <c:barDir val="bar"/><c:grouping val="clustered"/>{{ all_series }}
        <c:gapWidth val="55"/><c:overlap val="100"/><c:axId val="1"/><c:axId val="2"/>
      </c:barChart>
      <c:catAx>
        <c:axId val="1"/><c:scaling><c:orientation val="maxMin"/></c:scaling>
        <c:delete val="0"/><c:axPos val="l"/><c:numFmt formatCode="General" sourceLinked="0"/>
        <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>
        <c:spPr>{{ line("muted") }}</c:spPr>{{ font(plot.size, "ink") }}
        <c:crossAx val="2"/><c:crosses val="autoZero"/>
        <c:auto val="0"/><c:lblOffset val="100"/><c:tickLblSkip val="1"/><c:noMultiLvlLbl val="1"/>
      </c:catAx>
      {{ value_axis(plot.x, 2, 1, "b", "max") }}
      {% else %}
      <c:scatterChart>
        <c:scatterStyle val="lineMarker"/>{{ all_series }}<c:axId val="1"/><c:axId val="2"/>
      </c:scatterChart>
      {{ value_axis(plot.x, 1, 2, "b", "min") }}{{ value_axis(plot.y, 2, 1, "l", "min") }}
      {% endif %}
      <c:spPr><a:noFill/>{{ line() }}</c:spPr>
    </c:plotArea>
    {% if plot.legend %}
    <c:legend>
      <c:legendPos val="t"/>
      {% for series in plot.series %}{% if series.name.heading not in plot.legend %}
      <c:legendEntry><c:idx val="{{ loop.index0 }}"/><c:delete val="1"/></c:legendEntry>
      {% endif %}{% endfor %}
      <c:layout><c:manualLayout>{{ at(plot.legend_box) }}</c:manualLayout></c:layout>
      <c:overlay val="0"/>{{ font(tick_size, "ink") }}
    </c:legend>
    {% endif %}
    <c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/>
  </c:chart>
  <c:spPr><a:noFill/>{{ line() }}</c:spPr>
</c:chartSpace>
