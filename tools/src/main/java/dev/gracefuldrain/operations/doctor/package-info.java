/** Says whether each environment's next scale-in will drain. */
package dev.gracefuldrain.operations.doctor;
