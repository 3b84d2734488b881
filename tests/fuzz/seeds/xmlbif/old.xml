<bif version="0.2"><network>
<variable><name>a</name><value>y</value><value>n</value></variable>
<variable><name>b</name><value>y</value><value>n</value></variable>
<probability><for>a</for><table>.5 .5</table></probability>
<probability><for>b</for><given>a</given><table>.1 .7 .9 .3</table></probability>
</network></bif>
