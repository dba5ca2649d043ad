package dev.gracefuldrain.dispatcher;

/** Everything outside the function. */
record Aws(AutoScaling autoScaling, RunCommand runCommand, Ec2 ec2, LoadBalancers loadBalancers, Notifier notifier) {}
