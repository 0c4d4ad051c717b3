/** Several processes on one volume, on a real S3 server, with and without daemons. */
package io.packfs.sharing;
