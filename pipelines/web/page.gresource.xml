<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/gpujpeg">
    <file>page/chart.js</file>
    <file>page/icon.svg</file>
    <file>page/index.html</file>
    <file>page/main.js</file>
    <file>page/metrics.js</file>
    <file>page/picture.js</file>
    <file>page/style.css</file>
  </gresource>
</gresources>
