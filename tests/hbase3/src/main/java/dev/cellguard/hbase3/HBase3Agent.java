package dev.cellguard.hbase3;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;

/**
 * Lets the tests, which are compiled against HBase 2, run on HBase 3. It leaves the library, the
 * tools and HBase's client as they are.
 *
 * <p>In the tests it replaces the names of HBase's test helpers, which HBase 3 has changed. In the
 * server, and in HBase's test utility, it redirects a few calls to {@link StandIns}.
 */
public final class HBase3Agent implements ClassFileTransformer {
  private static final String HBASE = "org/apache/hadoop/hbase/";
  private static final String STAND_INS = "dev/cellguard/hbase3/StandIns";
  private static final String TESTS =
      "dev/cellguard/(testing|it|conformance|cli/.*(Test|Patient)).*";

  private static final Map<String, String> RENAMED =
      Map.of(
          HBASE + "HBaseTestingUtility", HBASE + "HBaseTestingUtil",
          HBASE + "HBaseCommonTestingUtility", HBASE + "HBaseCommonTestingUtil",
          HBASE + "MiniHBaseCluster", HBASE + "SingleProcessHBaseCluster",
          HBASE + "MiniHBaseCluster$MiniHBaseClusterRegionServer",
              HBASE + "SingleProcessHBaseCluster$MiniHBaseClusterRegionServer",
          HBASE + "StartMiniClusterOption", HBASE + "StartTestingClusterOption",
          HBASE + "StartMiniClusterOption$Builder", HBASE + "StartTestingClusterOption$Builder",
          HBASE + "util/LocatedBlockHelper", STAND_INS);

  private static final Set<String> REDIRECTED =
      Set.of(
          HBASE + "HBaseTestingUtil",
          HBASE + "master/procedure/MasterProcedureEnv",
          HBASE + "fs/HFileSystem$ReorderWALBlocks",
          HBASE + "util/FSUtils");

  private HBase3Agent() {}

  /** Called by the JVM. */
  public static void premain(String options, Instrumentation jvm) {
    jvm.addTransformer(new HBase3Agent());
    Configuration.addDefaultResource("zookeeper-registry.xml");
  }

  @Override
  public byte @Nullable [] transform(
      ClassLoader loader,
      @Nullable String name,
      Class<?> old,
      ProtectionDomain domain,
      byte[] code) {
    if (name == null
        || !((name.startsWith("dev/") && name.matches(TESTS)) || REDIRECTED.contains(name))) {
      return null;
    }
    ClassWriter changed = new ClassWriter(0);
    new ClassReader(code)
        .accept(new ClassRemapper(new Redirection(changed), new SimpleRemapper(RENAMED)), 0);
    return changed.toByteArray();
  }

  private static final class Redirection extends ClassVisitor {
    Redirection(ClassVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      return new MethodVisitor(
          api, super.visitMethod(access, name, descriptor, signature, exceptions)) {
        @Override
        public void visitMethodInsn(
            int opcode, String owner, String method, String type, boolean isInterface) {
          if (method.equals("getAsyncTaskExecutor")
              || (method.equals("toConnection") && name.equals("getConnection"))) {
            String withReceiver = type.replace("()", "(Ljava/lang/Object;)");
            super.visitMethodInsn(Opcodes.INVOKESTATIC, STAND_INS, method, withReceiver, false);
          } else {
            super.visitMethodInsn(opcode, owner, method, type, isInterface);
          }
        }
      };
    }
  }
}
