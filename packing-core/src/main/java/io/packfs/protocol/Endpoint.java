package io.packfs.protocol;

import java.io.IOException;

/** A master or a worker, in this process or behind the transport. */
public interface Endpoint {
  Reply call(Request request) throws IOException;
}
