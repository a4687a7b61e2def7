{# The default for all of a chart's text. LibreOffice Writer sets the labels of points in no other. #}
{% from "drawing.xml" import fill %}
<c:txPr {{ namespaces }}>
  <a:bodyPr/><a:lstStyle/>
  <a:p><a:pPr><a:defRPr sz="{{ centipoints(size) }}">{{ fill("ink") }}<a:latin typeface="{{ font }}"/></a:defRPr></a:pPr></a:p>
</c:txPr>
