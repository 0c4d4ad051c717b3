/** Real processes under kills and pauses, for many minutes: {@code mvn verify -Psoak}. */
package io.packfs.soak;
