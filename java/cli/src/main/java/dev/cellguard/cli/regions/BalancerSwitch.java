package dev.cellguard.cli.regions;

import dev.cellguard.cli.command.ExitCode;
import dev.cellguard.cli.command.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.hbase.client.Admin;

/** Turns the balancer on, and back off when it is closed or the JVM is told to end. */
final class BalancerSwitch implements Closeable {
  private final Admin admin;
  private boolean mustTurnOff;
  private boolean closed;

  BalancerSwitch(Admin admin) {
    this.admin = admin;
    Runtime.getRuntime().addShutdownHook(new Thread(this::closeAtExit, "balancer-switch"));
  }

  /** A switch that is on already is left alone: another run may have set it, and will reset it. */
  synchronized void turnOn() throws IOException {
    if (closed) {
      throw new InterruptedIOException("interrupted before the balance");
    }
    if (!admin.isBalancerEnabled()) {
      // Before the call, which can take effect and still fail.
      mustTurnOff = true;
      if (!set(true)) {
        throw new Failure(
            ExitCode.FAILED, "the master did not turn the balancer on; that needs the ADMIN grant");
      }
    }
  }

  @Override
  public synchronized void close() throws Failure {
    closed = true;
    if (!mustTurnOff) {
      return;
    }
    String remedy = "the balancer may still be on; run balance_switch false in the HBase shell";
    try {
      if (!set(false)) {
        throw new Failure(ExitCode.FAILED, remedy);
      }
    } catch (IOException e) {
      throw new Failure(ExitCode.FAILED, remedy, e);
    } finally {
      mustTurnOff = false;
    }
  }

  /** The master only logs a refusal, so the switch is read back. It does not wait for a balance. */
  private boolean set(boolean on) throws IOException {
    admin.balancerSwitch(on, false);
    return admin.isBalancerEnabled() == on;
  }

  private void closeAtExit() {
    try {
      close();
    } catch (Failure e) {
      System.err.println("cellguard: " + e.getMessage());
    }
  }
}
