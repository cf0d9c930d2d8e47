<?xml version="1.0" encoding="UTF-8"?>
<!-- The log of a server's own JVM, which is told this file's name. No other JVM finds it. -->
<Configuration status="error" shutdownHook="disable">
  <Appenders>
    <Console name="log" target="SYSTEM_ERR">
      <PatternLayout pattern="%d{HH:mm:ss.SSS} %-5p [%t] %c{1}: %m%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <Root level="${sys:cellguard.test.server.log}">
      <AppenderRef ref="log"/>
    </Root>
  </Loggers>
</Configuration>
