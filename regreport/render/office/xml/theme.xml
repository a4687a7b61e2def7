<a:theme {{ namespaces }} name="Report">
  <a:themeElements>
    <a:clrScheme name="Report">
      {% for slot, color in colors.items() %}
      <a:{{ slot }}><a:srgbClr val="{{ color[1:] | upper }}"/></a:{{ slot }}>
      {% endfor %}
    </a:clrScheme>
    <a:fontScheme name="Report">
      {% for role in ("majorFont", "minorFont") %}
      <a:{{ role }}><a:latin typeface="{{ font }}"/><a:ea typeface=""/><a:cs typeface=""/></a:{{ role }}>
      {% endfor %}
    </a:fontScheme>
    {% set plain %}<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>{% endset %}
    <a:fmtScheme name="Flat">
      <a:fillStyleLst>{{ plain * 3 }}</a:fillStyleLst>
      <a:lnStyleLst>
        {% for width in (6350, 12700, 19050) %}<a:ln w="{{ width }}">{{ plain }}</a:ln>{% endfor %}
      </a:lnStyleLst>
      <a:effectStyleLst>
        {% for _ in range(3) %}<a:effectStyle><a:effectLst/></a:effectStyle>{% endfor %}
      </a:effectStyleLst>
      <a:bgFillStyleLst>{{ plain * 3 }}</a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>
