# A standalone HBase for tests. HBaseContainer builds it, with the tests' class path as lib/.
# The base needs Java 17 or later, Bash and coreutils.
ARG BASE=eclipse-temurin:17-jre
FROM ${BASE}

COPY . /opt/hbase/
WORKDIR /opt/hbase

# Further arguments are settings, as key=value. The server ends when its standard input does.
ENTRYPOINT ["java", "@jvm.options", "@classpath.options", \
            "dev.cellguard.testing.StandaloneServer", "/tmp/hbase"]
