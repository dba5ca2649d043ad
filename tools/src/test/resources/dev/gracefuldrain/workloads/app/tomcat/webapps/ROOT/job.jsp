<%@ page import="java.nio.file.*" session="false" %><%
String stem = System.getenv("FOLDER") + request.getRequestURI();
Files.writeString(Path.of(stem + ".started"), "");
while (!Files.exists(Path.of(stem + ".finish"))) Thread.sleep(50);
Files.writeString(Path.of(stem + ".finished"), "");
%>done