package dev.gracefuldrain.rehearsal.aws.wire;

/**
 * An AWS service as the wire knows it.
 *
 * @param name the name in signatures and in IAM actions
 * @param version a query API's {@code Version}, or a JSON API's {@code X-Amz-Target} prefix
 */
public record Service(String name, Protocol protocol, String version) {
    public static final Service AUTO_SCALING = new Service("autoscaling", Protocol.QUERY, "2011-01-01");
    public static final Service EC2 = new Service("ec2", Protocol.EC2, "2016-11-15");
    public static final Service SSM = new Service("ssm", Protocol.JSON, "AmazonSSM");
    public static final Service SNS = new Service("sns", Protocol.QUERY, "2010-03-31");

    String namespace() {
        return "http://" + name + ".amazonaws.com/doc/" + version + "/";
    }

    AwsError failed() {
        return switch (name) {
            case "autoscaling" -> new AwsError(500, "ResourceContention", "You already have a pending update.");
            case "ssm" -> new AwsError(500, "InternalServerError", "An error occurred on the server side.");
            default -> new AwsError(500, "InternalFailure", "The request failed because of an unknown error.");
        };
    }
}
