package dev.gracefuldrain.spec;

/**
 * The account's quotas that a stack is checked against.
 *
 * @param rules EventBridge rules on the default bus
 * @param documents SSM documents
 * @param policiesPerRole managed policies on one role
 * @param groups Auto Scaling groups; only those that the stack creates are counted
 */
public record Quotas(int rules, int documents, int policiesPerRole, int groups) {
    /** What a new account has in this region. */
    public static Quotas defaults(String region) {
        boolean small = region.equals("af-south-1") || region.equals("eu-south-1");
        return new Quotas(small ? 100 : 300, 500, 10, 500);
    }
}
