package dev.gracefuldrain.dispatcher;

/** Tells people of an alarming outcome. */
interface Notifier {
    void publish(Target target, Ending ending);
}
