/**
 * What keeping and reading bytes costs in each storage class, and so where they belong. Pure
 * arithmetic on the settings' prices.
 */
@NullMarked
package io.packfs.price;

import org.jspecify.annotations.NullMarked;
