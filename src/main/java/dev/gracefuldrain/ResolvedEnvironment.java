package dev.gracefuldrain;

import com.pulumi.core.Output;
import dev.gracefuldrain.codegen.DispatcherSettings.Served;
import dev.gracefuldrain.codegen.DrainDocument;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.spec.AlarmTags;
import dev.gracefuldrain.spec.AwsValues;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Mode;
import java.util.Map;
import java.util.Optional;

/**
 * An environment whose group has been found.
 *
 * @param id what its resources are named for
 * @param roomiest the reference, or the longest that it could be if it is not known at preview
 * @param document its SSM document's content
 * @param quietDocument the content of the document that quiets it, where that is allowed
 */
record ResolvedEnvironment(
        String key,
        String id,
        GracefulDrainArgs args,
        Output<GroupRef> ref,
        GroupRef roomiest,
        Output<String> group,
        String document,
        Optional<String> quietDocument) {
    String documentName(Layout layout) {
        return layout.document(id, document);
    }

    boolean needsLibrary() {
        return DrainDocument.needsLibrary(document);
    }

    boolean hooked() {
        return args.mode == Mode.ENFORCE;
    }

    /** Returns its own topic's ARN, if it has one. */
    Optional<Output<String>> alarmTopic() {
        return args.alarmTopic.map(topic -> args.secret ? topic.arn().asSecret() : topic.arn());
    }

    Output<Served> served(ResourceContext context) {
        String hook = context.layout().hook(id);
        String documentName = documentName(context.layout());
        Optional<String> library =
                needsLibrary() ? Optional.of(context.layout().drainLibraryDocument()) : Optional.empty();
        Map<String, String> attributes = AlarmTags.attributes(args.alarmTags, context.tagsWith(args.tags));
        Output<Optional<String>> topic = alarmTopic()
                .map(arn -> arn.applyValue(known -> Optional.of(AwsValues.alarmTopic(known))))
                .orElseGet(() -> Output.of(Optional.empty()));
        return Output.tuple(ref, group, topic)
                .applyValue(known -> new Served(
                        key,
                        hook,
                        documentName,
                        library,
                        known.t1,
                        known.t2,
                        args.spec,
                        hooked(),
                        args.scriptLogs,
                        args.allowQuiet,
                        args.accept,
                        known.t3,
                        attributes));
    }
}
