/**
 * A volume's processes on hosts of their own, with a network between them that can be cut. The
 * hosts are network namespaces, which need root, so only {@code -Pnamespaces} runs these scenarios.
 */
package io.packfs.network;
