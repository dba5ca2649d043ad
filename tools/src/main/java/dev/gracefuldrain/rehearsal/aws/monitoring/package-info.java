/** CloudWatch's logs, metrics and alarms. */
package dev.gracefuldrain.rehearsal.aws.monitoring;
