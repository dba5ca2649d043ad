package dev.gracefuldrain.spec;

/** A signal that asks a program to finish. KILL and STOP are absent: no program can finish its work after them. */
public enum Signal {
    TERM,
    QUIT,
    INT,
    HUP,
    USR1,
    USR2,
    WINCH,
    TSTP,
    TTIN,
    TTOU,
    ALRM,
    PWR
}
