package dev.gracefuldrain.codegen;

/** Where a stack is deployed. */
public record Account(String partition, String region, String id) {
    public String arn(String service, String resource) {
        return "arn:" + partition + ":" + service + ":" + region + ":" + id + ":" + resource;
    }
}
