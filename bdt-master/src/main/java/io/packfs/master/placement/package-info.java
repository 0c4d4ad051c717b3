/** Which daemon mirrors which process, as a pure function. */
@org.jspecify.annotations.NullMarked
package io.packfs.master.placement;
