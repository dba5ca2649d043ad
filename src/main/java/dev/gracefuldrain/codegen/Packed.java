package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;

/**
 * Text in bzip2 and base85, which is how it fits an SSM document. On Python source, bzip2 is 8% denser than xz.
 *
 * @param digits as Python's {@code b85encode} writes them, but with a dot for the opening brace, which SSM would expand
 */
public record Packed(String digits) {
    private static final String DIGITS =
            "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`.|}~";

    /** One block of this many 100 KB holds the program, and a larger one would take more memory to unpack. */
    private static final int BLOCK_SIZE = 3;

    static Packed of(String text) {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream bzip2 = new BZip2CompressorOutputStream(compressed, BLOCK_SIZE)) {
            bzip2.write(text.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        int padding = -compressed.size() & 3;
        ByteBuffer words = ByteBuffer.wrap(Arrays.copyOf(compressed.toByteArray(), compressed.size() + padding));
        StringBuilder digits = new StringBuilder();
        while (words.hasRemaining()) {
            long word = Integer.toUnsignedLong(words.getInt());
            for (long unit = 85L * 85 * 85 * 85; unit > 0; unit /= 85) {
                digits.append(DIGITS.charAt((int) (word / unit % 85)));
            }
        }
        return new Packed(digits.substring(0, digits.length() - padding));
    }

    /** Returns the SHA-256 of the bzip2 bytes, which the script's log gives too. */
    public String checksum() {
        return Hashing.sha256().hashBytes(bytes()).toString();
    }

    public String text() throws IOException {
        try (InputStream bzip2 = new BZip2CompressorInputStream(new ByteArrayInputStream(bytes()))) {
            return new String(bzip2.readAllBytes(), UTF_8);
        }
    }

    private byte[] bytes() {
        int padding = Math.floorMod(-digits.length(), 5);
        String padded = digits + "~".repeat(padding);
        ByteBuffer words = ByteBuffer.allocate(padded.length() / 5 * 4);
        for (int start = 0; start < padded.length(); start += 5) {
            words.putInt(
                    padded.substring(start, start + 5).chars().reduce(0, (sum, c) -> sum * 85 + DIGITS.indexOf(c)));
        }
        return Arrays.copyOf(words.array(), words.capacity() - padding);
    }
}
