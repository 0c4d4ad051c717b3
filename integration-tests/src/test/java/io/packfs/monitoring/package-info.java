/** What an operator sees of a running volume: the page in a real browser, metrics and logs. */
package io.packfs.monitoring;
