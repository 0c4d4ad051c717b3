package io.packfs.hadoop;

import io.packfs.error.PackException;
import java.io.IOException;
import java.util.function.BiFunction;
import org.apache.hadoop.fs.statistics.StoreStatisticNames;

/** The calls on a volume, each with its name in Hadoop's statistics and its way to fail. */
enum Operation {
  APPEND(StoreStatisticNames.OP_APPEND, true, HdfsErrors::ofExisting),
  CHECKSUM(StoreStatisticNames.OP_GET_FILE_CHECKSUM, false, HdfsErrors::ofLookup),
  CONCAT("op_concat", true, HdfsErrors::ofResize),
  CREATE(StoreStatisticNames.OP_CREATE, true, HdfsErrors::ofCreate),
  CREATE_SNAPSHOT("op_create_snapshot", true, HdfsErrors::ofSnapshot),
  DELETE(StoreStatisticNames.OP_DELETE, true, HdfsErrors::ofExisting),
  DELETE_SNAPSHOT("op_delete_snapshot", true, HdfsErrors::ofSnapshot),
  GET_ACL("op_get_acl_status", false, HdfsErrors::ofLookup),
  GET_XATTRS(StoreStatisticNames.OP_XATTR_GET_MAP, false, HdfsErrors::ofLookup),
  IS_FILE_CLOSED("op_is_file_closed", false, HdfsErrors::ofLookup),
  LIST(StoreStatisticNames.OP_LIST_STATUS, false, HdfsErrors::ofLookup),
  MKDIRS(StoreStatisticNames.OP_MKDIRS, true, HdfsErrors::translate),
  OPEN(StoreStatisticNames.OP_OPEN, false, HdfsErrors::ofLookup),
  OVERWRITE("op_find_to_overwrite", false, HdfsErrors::translate),
  RECOVER_LEASE("op_recover_lease", true, HdfsErrors::ofLookup),
  RENAME(StoreStatisticNames.OP_RENAME, true, HdfsErrors::ofRename),
  RENAME_SNAPSHOT("op_rename_snapshot", true, HdfsErrors::ofSnapshot),
  SET_ACL("op_set_acl", true, HdfsErrors::ofLookup),
  SET_ATTRIBUTES("op_set_attributes", true, HdfsErrors::ofLookup),
  SET_XATTR("op_set_xattr", true, HdfsErrors::ofLookup),
  STATUS(StoreStatisticNames.OP_GET_FILE_STATUS, false, HdfsErrors::ofLookup),
  SUMMARY(StoreStatisticNames.OP_GET_CONTENT_SUMMARY, false, HdfsErrors::ofLookup),
  TRUNCATE(StoreStatisticNames.OP_TRUNCATE, true, HdfsErrors::ofResize),
  USAGE(StoreStatisticNames.OP_GET_STATUS, false, HdfsErrors::translate);

  @SuppressWarnings("ImmutableEnumChecker") // Only static methods implement it.
  private final BiFunction<PackException, String, IOException> translation;

  final String counter;
  final boolean writes;

  Operation(
      String counter, boolean writes, BiFunction<PackException, String, IOException> translation) {
    this.counter = counter;
    this.writes = writes;
    this.translation = translation;
  }

  IOException translate(PackException failure, String path) {
    return translation.apply(failure, path);
  }
}
