/** Reclaiming on two real clusters that replicate both ways, while they flush, split and crash. */
package dev.cellguard.it.replication;
