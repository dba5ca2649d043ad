package dev.gracefuldrain.dispatcher;

/** Tells people of an alarming outcome. */
interface Notifier {
    void publish(EnrolledInstance enrolled, Ending ending);
}
