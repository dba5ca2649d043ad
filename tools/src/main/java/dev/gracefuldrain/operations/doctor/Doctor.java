package dev.gracefuldrain.operations.doctor;

import com.google.common.base.Suppliers;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.contract.ServedEnvironment;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Gap;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Beanstalk;
import dev.gracefuldrain.operations.aws.Ec2.Machine;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.deployed.DocumentPlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs every check. It only reads, except that a probe sends a command that changes nothing. */
public final class Doctor {
    /** What cannot be checked without the config. */
    public static final List<String> NEEDS_CONFIG = List.of(
            "whether the dispatcher's settings and the document are what the config gives",
            "whether every environment of the config is deployed");

    /** Whether to probe the instances, and the findings that are accepted besides those of each environment's own. */
    public record Request(boolean probe, List<String> accepted) {}

    private record Examined(
            Entry entry, Findings findings, List<ProbeCommands.Sent> probes, Optional<DocumentPlan.Identity> script) {}

    private final Fleet fleet;
    private final Parallel parallel;
    private final List<String> accepted;
    private final List<Entry> entries;
    private final GroupChecks groups;
    private final HookChecks hooks;
    private final DispatcherChecks dispatchers;
    private final RuleChecks rules;
    private final OverlapCheck overlaps;
    private final DocumentCheck documents;
    private final Agents agents;
    private final RoleChecks roles;
    private final Optional<Probe> probe;
    private final SpotCheck spot;
    private final PlatformCheck platforms;
    private final BeanstalkChecks beanstalkChecks;
    private final Supplier<Reading<Map<String, Beanstalk.Description>>> beanstalkEnvironments;

    /** A doctor for these of the fleet's entries. */
    public Doctor(Fleet fleet, List<Entry> entries, Request request, Parallel parallel) {
        accepted = request.accepted();
        Aws aws = fleet.aws();
        List<String> instances = entries.stream()
                .filter(Entry::deployed)
                .flatMap(entry -> entry.inService().stream())
                .distinct()
                .toList();
        Rules allRules = new Rules(aws);
        this.fleet = fleet;
        this.parallel = parallel;
        this.entries = List.copyOf(entries);
        groups = new GroupChecks(fleet);
        hooks = new HookChecks(fleet);
        dispatchers = new DispatcherChecks(fleet);
        rules = new RuleChecks(fleet, allRules);
        overlaps = new OverlapCheck(fleet, allRules);
        documents = new DocumentCheck(aws);
        agents = new Agents(aws, parallel, instances);
        Reading<Map<String, Machine>> machines = aws.ec2().machines(instances);
        roles = new RoleChecks(fleet, machines);
        spot = new SpotCheck(machines);
        probe = request.probe() ? Optional.of(new Probe(aws)) : Optional.empty();
        Beanstalk beanstalk = aws.beanstalk();
        beanstalkEnvironments = Suppliers.memoize(beanstalk::environments);
        platforms = new PlatformCheck(beanstalkEnvironments, machines);
        beanstalkChecks = new BeanstalkChecks(beanstalk, beanstalkEnvironments);
    }

    /** The environments alone. */
    public Diagnosis examine() {
        List<Examined> examined = parallel.map("environments checked", entries, this::examine);
        // Every probe is on its way before any is waited for.
        List<Diagnosis.Result> results = probe.map(probing -> parallel.map(
                        "environments probed",
                        examined,
                        each -> result(each, probing.collect(each.probes(), each.findings()))))
                .orElseGet(() -> examined.stream()
                        .map(each -> result(each, Probe.Inventory.NONE))
                        .toList());
        return new Diagnosis(results, List.of(), List.of());
    }

    /** Also what could not be read, and may be among those that were asked for. */
    public Diagnosis examineNamed() {
        Findings own = new Findings();
        addGaps(own);
        return new Diagnosis(examine().environments(), ofAccount(own.list().stream()), List.of());
    }

    /** Also the rest of the account: stray hooks, and environments that are not enrolled. */
    public Diagnosis examineAccount() {
        List<Diagnosis.Result> results = examine().environments();
        Findings own = new Findings();
        addGaps(own);
        List<Diagnosis.Unenrolled> notEnrolled = own.read(Check.NOT_ENROLLED, beanstalkEnvironments.get())
                .filter(all -> fleet.gaps().isEmpty())
                .map(all -> NotEnrolled.among(all.values(), fleet))
                .orElse(List.of());
        List<Finding> strays = parallel.flatMap("other groups checked", hooks.unclaimed(), hooks::straysOn);
        return new Diagnosis(results, ofAccount(Stream.concat(strays.stream(), own.list().stream())), notEnrolled);
    }

    /** What belongs to no environment is accepted by the config if every environment accepts it, as through defaults. */
    private List<Finding> ofAccount(Stream<Finding> findings) {
        List<String> byAll = entries.stream()
                .map(this::acceptedBy)
                .reduce((some, others) -> some.stream().filter(others::contains).toList())
                .orElse(accepted);
        return findings.distinct().map(finding -> finding.given(byAll)).toList();
    }

    private List<String> acceptedBy(Entry entry) {
        return Stream.concat(accepted.stream(), entry.environment().settings().accept().stream())
                .toList();
    }

    private void addGaps(Findings findings) {
        for (Gap gap : fleet.gapsThatCount()) {
            findings.add(
                    gap.kind() == Gap.Kind.BROKEN ? Severity.FAIL : Severity.UNKNOWN,
                    fleet.fromAws() ? Check.DISPATCHER : Check.CONFIG,
                    gap.problem(),
                    gap.fix());
        }
    }

    private Examined examine(Entry entry) {
        Findings findings = new Findings();
        if (!entry.deployed() || !groups.exists(entry, findings) || !platforms.allowsDrain(entry, findings)) {
            return new Examined(entry, findings, List.of(), Optional.empty());
        }
        hooks.check(entry, findings);
        DispatcherChecks.Deployed deployed = dispatchers.check(entry, findings);
        rules.check(entry, findings);
        Optional<String> document = documents.check(entry, deployed.document(), findings);
        if (!findings.failed(Check.DOCUMENT)) {
            documents.checkQuietDocuments(entry, findings);
        }
        Optional<String> library = deployed.served().flatMap(ServedEnvironment::libraryDocument);
        deployed.document().ifPresent(name -> documents.checkLibrary(entry, name, library, findings));
        List<String> able = agents.check(entry, findings);
        roles.checkInstances(
                entry, !able.isEmpty() && able.size() == entry.inService().size(), findings);
        List<String> sent = Stream.concat(document.stream(), library.stream()).toList();
        deployed.role().ifPresent(role -> roles.checkDispatcher(entry, role, sent, findings));
        groups.check(entry, findings);
        overlaps.check(entry, findings);
        spot.check(entry, findings);
        documents.spec(entry, document).ifPresent(spec -> beanstalkChecks.check(entry, spec, findings));
        return new Examined(
                entry,
                findings,
                probe.map(probing -> probing.send(entry, document, able, findings))
                        .orElse(List.of()),
                deployed.document().or(() -> document).flatMap(documents::identity));
    }

    private Diagnosis.Result result(Examined examined, Probe.Inventory inventory) {
        Entry entry = examined.entry();
        List<Finding> findings = examined.findings().list().stream()
                .map(finding -> finding.given(acceptedBy(entry)))
                .toList();
        return new Diagnosis.Result(
                entry.key(),
                fleet.stackOf(entry),
                Verdict.of(entry, findings),
                entry.groupNames(),
                entry.inService().size(),
                findings,
                inventory.work(),
                inventory.services(),
                examined.script().map(DocumentPlan.Identity::version),
                examined.script().map(String::valueOf));
    }
}
