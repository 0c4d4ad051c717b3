/** Google Cloud Storage and Azure Blob Storage, through their makers' clients. */
@org.jspecify.annotations.NullMarked
package io.packfs.clouds;
