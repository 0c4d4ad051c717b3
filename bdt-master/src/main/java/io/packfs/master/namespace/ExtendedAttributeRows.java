package io.packfs.master.namespace;

import com.google.protobuf.ByteString;
import io.packfs.config.Hints;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.AclText;
import io.packfs.protocol.CallRules;
import io.packfs.protocol.ExtendedAttributes;
import io.packfs.protocol.Inode;
import io.packfs.protocol.SetExtendedAttribute;
import io.packfs.table.Key;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Extended attributes, with HDFS's rules and limits. They have a row of their own an inode. */
public final class ExtendedAttributeRows {
  private static final int MAX_COUNT = 32;
  private static final int MAX_BYTES = 16_384;
  private static final String OBJECT_PREFIX = "user.s3.";
  private static final Pattern NAME =
      Pattern.compile("(user|trusted|security|system|raw)\\..+", Pattern.DOTALL);

  private final Transaction txn;
  private final Tree tree;

  public ExtendedAttributeRows(Transaction txn) {
    this.txn = txn;
    this.tree = new Tree(txn);
  }

  public ExtendedAttributes get(String path) throws IOException {
    return of(tree.get(path));
  }

  public void set(SetExtendedAttribute request) throws IOException {
    Node node = tree.get(request.getPath());
    ExtendedAttributes.Builder all = of(node).toBuilder();
    check(request, all.containsValues(request.getName()), all.getValuesCount());
    if (request.hasValue() && request.getName().equals(Hints.ATTRIBUTE)) {
      if (!node.isDirectory()) {
        throw refused(request, "set it on a directory");
      }
      Hints.parse(request.getValue().toStringUtf8(), request.getPath());
    }
    if (request.hasValue()) {
      all.putValues(request.getName(), request.getValue());
    } else {
      all.removeValues(request.getName());
    }
    boolean any = all.getValuesCount() > 0;
    if (any) {
      txn.put(key(node), all.build());
    } else {
      txn.delete(key(node));
    }
    Inode.Builder inode = node.inode.toBuilder().setHasExtendedAttributes(any);
    tree.save(node.place, inode.setHasAcl(all.containsValues(AclText.ATTRIBUTE)).build());
  }

  /** A new inode, with what its parent's default ACL gives it. */
  static Inode inheriting(Transaction txn, Node parent, Inode child, int umasked)
      throws IOException {
    if (!parent.inode.getHasAcl()) {
      return child;
    }
    ExtendedAttributes above = new ExtendedAttributeRows(txn).of(parent);
    AclText acl =
        new AclText(above.getValuesOrDefault(AclText.ATTRIBUTE, ByteString.EMPTY).toStringUtf8());
    Inode.Builder heir = child.toBuilder();
    heir.getAttributesBuilder().setMode(acl.limit(child.getAttributes().getMode(), umasked));
    ByteString text = ByteString.copyFromUtf8(acl.ofChild(child.getDirectory()));
    if (!text.isEmpty()) {
      txn.put(
          Key.of(Rows.EXTENDED_ATTRIBUTES, child.getId()),
          ExtendedAttributes.newBuilder().putValues(AclText.ATTRIBUTE, text).build());
      heir.setHasExtendedAttributes(true).setHasAcl(true);
    }
    return heir.build();
  }

  /** Gives an inode these in place of an object's own. It keeps any others. */
  void relabel(Inode.Builder inode, ExtendedAttributes label, String path) throws IOException {
    if (label.getValuesCount() == 0 && !inode.getHasExtendedAttributes()) {
      return;
    }
    Map<String, ByteString> all =
        new TreeMap<>(of(new Node(Tree.ROOT, inode.build())).getValuesMap());
    all.keySet().removeIf(name -> name.startsWith(OBJECT_PREFIX));
    all.putAll(label.getValuesMap());
    checkAll(all, path);
    Key key = Key.of(Rows.EXTENDED_ATTRIBUTES, inode.getId());
    if (all.isEmpty()) {
      txn.delete(key);
    } else {
      txn.put(key, ExtendedAttributes.newBuilder().putAllValues(all).build());
    }
    inode.setHasExtendedAttributes(!all.isEmpty()).setHasAcl(all.containsKey(AclText.ATTRIBUTE));
  }

  static void checkAll(Map<String, ByteString> values, String path) throws PackException {
    int count = 0;
    for (Map.Entry<String, ByteString> value : values.entrySet()) {
      SetExtendedAttribute.Builder set = SetExtendedAttribute.newBuilder().setPath(path);
      set.setName(value.getKey()).setValue(value.getValue()).setMayCreate(true);
      check(set.build(), false, count++);
    }
  }

  /** The directory's own hint, or else the one from above it. */
  static @Nullable ByteString hintOf(
      Transaction txn, Node directory, @Nullable ByteString inherited) throws IOException {
    ByteString text =
        directory.inode.getHasExtendedAttributes()
            ? new ExtendedAttributeRows(txn).of(directory).getValuesMap().get(Hints.ATTRIBUTE)
            : null;
    return text == null ? inherited : text;
  }

  private static void check(SetExtendedAttribute request, boolean exists, int count)
      throws PackException {
    if (!NAME.matcher(request.getName()).matches()) {
      throw refused(request, "start its name with user., trusted., security., system. or raw.");
    }
    if (!request.hasValue()) {
      if (!exists) {
        throw refused(request, "there is none of that name");
      }
    } else if (exists ? !request.getMayReplace() : !request.getMayCreate()) {
      throw refused(request, exists ? "it exists: allow REPLACE" : "it is absent: allow CREATE");
    } else if (request.getNameBytes().size() + request.getValue().size() > MAX_BYTES) {
      throw refused(request, "use at most " + MAX_BYTES + " bytes for its name and value");
    } else if (!exists && count >= MAX_COUNT) {
      throw refused(request, "the path has " + MAX_COUNT + ", the most there can be: remove one");
    }
  }

  ExtendedAttributes of(Node node) throws IOException {
    return node.inode.getHasExtendedAttributes()
        ? RowRules.required(
            txn.get(key(node), ExtendedAttributes.parser()),
            "the row of extended attributes of " + node.place.getName())
        : ExtendedAttributes.getDefaultInstance();
  }

  private static Key key(Node node) {
    return Key.of(Rows.EXTENDED_ATTRIBUTES, node.id());
  }

  private static PackException refused(SetExtendedAttribute request, String why) {
    return Kind.INVALID_ARGUMENT.failure(
        "Cannot change the extended attribute %s of %s: %s",
        CallRules.shown(request.getName()), request.getPath(), why);
  }
}
