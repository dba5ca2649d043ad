package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;

/**
 * Text in bzip2 and base 92, which is how it fits an SSM document. On Python source, bzip2 is 8% denser than xz.
 * Capitals are written as small letters after a mark, so that it takes Process, PROCESS and process for one word.
 *
 * @param digits 27 for each 22 bytes, the highest first. They are the visible characters of ASCII, but for the two that
 *     JSON would escape. A space parts two opening braces, which SSM would expand
 */
public record Packed(String digits) {
    private static final String DIGITS = IntStream.rangeClosed('!', '~')
            .filter(each -> each != '"' && each != '\\')
            .mapToObj(Character::toString)
            .collect(joining());
    private static final BigInteger BASE = BigInteger.valueOf(DIGITS.length());
    private static final int WORD_BYTES = 22;
    private static final int WORD_DIGITS = 27;

    /** One block of this many 100 KB holds the program, and a larger one would take more memory to unpack. */
    private static final int BLOCK_SIZE = 3;

    private static final Pattern CAPITALS = Pattern.compile("([A-Z](?=[a-z]))|[A-Z][A-Z_]+(?![a-z_])");
    private static final Pattern MARKED = Pattern.compile("\1[a-z]|\2[a-z_]+");

    /** The text must not hold the two marks, which are the bytes 1 and 2. */
    static Packed of(String text) {
        String marked = CAPITALS.matcher(text)
                .replaceAll(found -> (found.group(1) != null ? "\1" : "\2") + Ascii.toLowerCase(found.group()));
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream bzip2 = new BZip2CompressorOutputStream(compressed, BLOCK_SIZE)) {
            bzip2.write(marked.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        byte[] bytes = compressed.toByteArray();
        StringBuilder digits = new StringBuilder();
        for (int start = 0; start < bytes.length; start += WORD_BYTES) {
            // The last word is filled with zeros, which bzip2 passes over.
            BigInteger word = new BigInteger(1, Arrays.copyOfRange(bytes, start, start + WORD_BYTES));
            for (int place = WORD_DIGITS - 1; place >= 0; place--) {
                digits.append(
                        DIGITS.charAt(word.divide(BASE.pow(place)).mod(BASE).intValue()));
            }
        }
        return new Packed(digits.toString().replaceAll("\\{(?=\\{)", "{ "));
    }

    /** Returns the SHA-256 of the bytes that the digits stand for, which the script's log gives too. */
    public String checksum() {
        return Hashing.sha256().hashBytes(bytes()).toString();
    }

    public String text() throws IOException {
        try (InputStream bzip2 = new BZip2CompressorInputStream(new ByteArrayInputStream(bytes()))) {
            return MARKED.matcher(new String(bzip2.readAllBytes(), UTF_8))
                    .replaceAll(found -> Ascii.toUpperCase(found.group().substring(1)));
        }
    }

    private byte[] bytes() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (String text : Splitter.fixedLength(WORD_DIGITS).split(digits.replace(" ", ""))) {
            BigInteger word = BigInteger.ZERO;
            for (byte digit : text.getBytes(UTF_8)) {
                word = word.multiply(BASE).add(BigInteger.valueOf(DIGITS.indexOf(digit)));
            }
            for (int place = WORD_BYTES - 1; place >= 0; place--) {
                bytes.write(word.shiftRight(Byte.SIZE * place).intValue());
            }
        }
        return bytes.toByteArray();
    }
}
