package io.packfs.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.packfs.blob.Attributes;
import io.packfs.client.Volume;
import io.packfs.error.Failures.Action;
import io.packfs.protocol.AclText;
import io.packfs.protocol.Inode;
import java.io.IOException;
import org.apache.hadoop.fs.permission.AclStatus;
import org.apache.hadoop.fs.permission.FsPermission;

/** Keeps ACLs on a volume. Like modes, they are stored and shown, and not enforced. */
final class Acls {
  private Acls() {}

  static AclStatus statusOf(Volume volume, String path) throws IOException {
    Inode inode = volume.status(path);
    Attributes attributes = inode.getAttributes();
    Acl acl = read(volume, path, inode);
    return new AclStatus.Builder()
        .owner(attributes.getOwner())
        .group(attributes.getGroup())
        .stickyBit(acl.mode().getStickyBit())
        .setPermission(acl.mode())
        .addEntries(acl.extended())
        .build();
  }

  static void change(Volume volume, String path, Action<Acl> change) throws IOException {
    Inode inode = volume.status(path);
    Acl acl = read(volume, path, inode);
    change.apply(acl);
    if (acl.hasDefaults() && !inode.getDirectory()) {
      throw acl.invalid("only a directory can have defaults");
    }
    byte[] text = acl.text().getBytes(UTF_8);
    if (text.length > 0 || inode.getHasAcl()) {
      volume.setExtendedAttribute(
          path, AclText.ATTRIBUTE, text.length > 0 ? text : null, true, true);
    }
    volume.setMode(path, acl.mode().toShort());
  }

  private static Acl read(Volume volume, String path, Inode inode) throws IOException {
    byte[] text = inode.getHasAcl() ? volume.extendedAttributes(path).get(AclText.ATTRIBUTE) : null;
    FsPermission mode = new FsPermission((short) inode.getAttributes().getMode());
    return new Acl(path, mode, text == null ? "" : new String(text, UTF_8));
  }
}
