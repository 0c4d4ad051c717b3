/**
 * Calls between processes, as opaque messages. Nothing but a handshake is parsed before a peer has
 * proved that it knows the volume's secret. The only package that uses Netty; docs/protocol.md has
 * the wire format.
 */
@NullMarked
package io.packfs.rpc;

import org.jspecify.annotations.NullMarked;
