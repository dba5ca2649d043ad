package dev.gracefuldrain;

import com.pulumi.core.Output;
import dev.gracefuldrain.codegen.DispatcherSettings.Served;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Mode;

/**
 * An environment whose group has been found.
 *
 * @param id what its resources are named for
 * @param roomiest the reference, or the longest that it could be if it is not known at preview
 * @param document its SSM document's content
 */
record ResolvedEnvironment(
        String key,
        String id,
        GracefulDrainArgs args,
        Output<GroupRef> ref,
        GroupRef roomiest,
        Output<String> group,
        String document) {
    String documentName(Layout layout) {
        return layout.document(id, document);
    }

    boolean hooked() {
        return args.mode == Mode.ENFORCE;
    }

    Output<Served> served(Layout layout) {
        String documentName = documentName(layout);
        return Output.tuple(ref, group)
                .applyValue(known -> new Served(
                        key, layout.hook(id), documentName, known.t1, known.t2, args.spec, hooked(), args.scriptLogs));
    }
}
