<?xml version="1.0" encoding="UTF-8"?>
<!-- Silent unless -Dcellguard.test.log=LEVEL asks for output. LogCapture hears events either way. -->
<Configuration status="error" shutdownHook="disable">
  <Appenders>
    <Console name="console" target="SYSTEM_ERR">
      <PatternLayout pattern="%d{HH:mm:ss.SSS} %-5p [%t] %c{1}: %m%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <Root level="${sys:cellguard.test.log:-off}">
      <AppenderRef ref="console" level="${sys:cellguard.test.log:-off}"/>
    </Root>
  </Loggers>
</Configuration>
