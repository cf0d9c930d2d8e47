package dev.cellguard.it.external;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/** Marks a test that needs the server's own files. */
@Retention(RetentionPolicy.RUNTIME)
@DisabledIfSystemProperty(
    named = "cellguard.test.container",
    matches = "true",
    disabledReason = "a container's files cannot be reached from outside")
@interface ReadsServerFiles {}
