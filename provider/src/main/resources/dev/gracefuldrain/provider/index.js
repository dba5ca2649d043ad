// Hands the arguments to the provider as they are, so that its checks see every key, misspelt ones too.
const pulumi = require("@pulumi/pulumi");
const schema = require("./schema.json");

class ProvidedComponent extends pulumi.ComponentResource {
  /**
   * @param {keyof typeof schema.resources} type
   * @param {string} name
   * @param {pulumi.Inputs} args
   * @param {pulumi.ComponentResourceOptions} [opts]
   */
  constructor(type, name, args, opts) {
    // Pulumi makes an output of each property that it is given.
    const outputs = Object.fromEntries(Object.keys(schema.resources[type].properties).map((key) => [key, undefined]));
    super(type, name, { ...outputs, ...args }, pulumi.mergeOptions({ version: schema.version }, opts), true);
    // Pulumi prints a RunError as its message alone. First it inspects any error that has a stack, and the promises
    // that hang on this one would fill the memory.
    const urn = /** @type {{ promise(): Promise<string> }} */ (/** @type {unknown} */ (this.urn));
    urn.promise().catch((error) => Object.assign(error, new pulumi.RunError(error.message), { stack: "" }));
  }
}

exports.GracefulDrainComponent = class GracefulDrainComponent extends ProvidedComponent {
  constructor(/** @type {[string, pulumi.Inputs, pulumi.ComponentResourceOptions?]} */ ...given) {
    super("graceful-drain:index:GracefulDrainComponent", ...given);
  }
};

exports.GracefulDrainFleet = class GracefulDrainFleet extends ProvidedComponent {
  constructor(/** @type {[string, pulumi.Inputs, pulumi.ComponentResourceOptions?]} */ ...given) {
    super("graceful-drain:index:GracefulDrainFleet", ...given);
  }
};
